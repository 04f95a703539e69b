//! Where in a tab an event happened, and selectors that reach there from the top frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use followspot_browser::snapshot::discover_frames;
use followspot_browser::state::{State, TabId};
use followspot_browser::tabs::TabManager;
use followspot_recorder::events::{Activity, Location, Reservation, Typing};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::timeout;

use crate::functions::{REPLY_TIMEOUT, frame_selectors};

/// How Playwright's selectors step from a frame's element into its document.
const ENTER_FRAME: &str = " >> internal:control=enter-frame >> ";

/// Where a frame is, or the tab's top frame.
pub fn location(state: &State, tab: TabId, frame: Option<&str>) -> Location {
    let path = frame.into_iter().flat_map(|frame| state.frame_path(frame)).filter_map(|id| state.frame(id));
    let mut frames: Vec<_> =
        path.filter(|frame| frame.parent.is_some()).map(|frame| frame.url.clone()).collect();
    frames.reverse();
    Location {
        tab: tab.to_string(),
        url: state.top(tab).map(|top| top.url.clone()).unwrap_or_default(),
        frames,
    }
}

/// The reservation of an event that has a selector.
pub struct FrameEvent {
    pub reservation: Reservation,
    pub tab: TabId,
    pub frame: String,
    pub location: Location,
}

/// The selector of each frame's element in its parent.
pub struct FrameSelectors {
    manager: Arc<TabManager>,
    by_frame: Mutex<HashMap<String, String>>,
}

impl FrameSelectors {
    pub fn new(manager: Arc<TabManager>) -> Self {
        Self { manager, by_frame: Mutex::default() }
    }

    pub fn forget_detached(&self) {
        self.by_frame.lock().retain(|frame, _| self.manager.state().frame(frame).is_some());
    }

    /// The selector that leads from the top frame into this one, if every step is known.
    pub fn path(&self, frame: &str) -> Option<String> {
        let (by_frame, state) = (self.by_frame.lock(), self.manager.state());
        let mut path: Vec<_> = state.frame_path(frame).collect();
        path.pop().filter(|top| state.tabs().iter().any(|tab| tab.target == *top))?;
        path.iter().rev().map(|frame| Some(format!("{}{ENTER_FRAME}", by_frame.get(*frame)?))).collect()
    }

    /// Also called ahead of need, since a click in a frame can navigate the page around it.
    pub async fn refresh(&self, tab: TabId) {
        let parents: HashSet<_> =
            self.manager.state().frames_in(tab).filter_map(|frame| frame.parent.clone()).collect();
        let contexts = self.manager.script_contexts(|frame| parents.contains(&frame.id));
        let requests = contexts.iter().map(|context| async {
            discover_frames(&self.manager, context).await;
            let selectors = context.call(frame_selectors()).await.unwrap_or_default();
            self.by_frame.lock().extend(selectors);
        });
        let _ = timeout(REPLY_TIMEOUT, join_all(requests)).await;
    }

    /// Publishes an activity with its selector made to start at the top frame.
    pub async fn publish(self: Arc<Self>, event: FrameEvent, activity: Activity) {
        if self.path(&event.frame).is_none() {
            self.refresh(event.tab).await;
        }
        event.reservation.fill(event.location, with_path(activity, self.path(&event.frame).as_deref()));
    }
}

/// Puts `path` before the activity's selector. With no path, a selector would find something else.
pub fn with_path(mut activity: Activity, path: Option<&str>) -> Activity {
    let selector = match &mut activity {
        Activity::Clicked(target) | Activity::Typed(Typing { target, .. }) => Some(&mut target.selector),
        Activity::Submitted(submission) => Some(&mut submission.selector),
        Activity::Failed(failure) => failure.inspection.as_mut().map(|found| &mut found.target.selector),
        _ => None,
    };
    if let Some(selector) = selector.filter(|selector| !selector.is_empty()) {
        *selector = path.map(|path| join(path, selector)).unwrap_or_default();
    }
    activity
}

/// A replay picks an option if, and only if, the whole selector starts with the letters "select".
fn join(path: &str, selector: &str) -> String {
    let last_step = selector.split(" >> nth=").next().and_then(|css| css.rsplit(" > ").next());
    let rest = last_step.and_then(|step| step.strip_prefix("select"));
    let is_select = rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-'));
    let whole = format!("{path}{selector}");
    match (is_select, whole.starts_with("select")) {
        (true, false) => format!("select:not(*), {whole}"),
        (false, true) => format!("css={whole}"),
        _ => whole,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_select_has_a_selector_that_starts_with_select() {
        for (path, selector, expected) in [
            ("", "select#a", "select#a"),
            ("", "form > select", "select:not(*), form > select"),
            ("iframe >> ", "select >> nth=1", "select:not(*), iframe >> select >> nth=1"),
            ("", "select-box > b", "css=select-box > b"),
        ] {
            assert_eq!(super::join(path, selector), expected);
        }
    }
}
