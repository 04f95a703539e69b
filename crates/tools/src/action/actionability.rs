//! Gets an element ready for input: in view, enabled, uncovered, and still what the model saw.

use std::sync::Arc;
use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::progress::retry;
use followspot_browser::script::{ScriptContext, functions};
use followspot_browser::snapshot::{SnapshotOptions, discover_frames};
use followspot_page::input::{HitTest, Point};
use followspot_page::model_text::reference;
use followspot_page::snapshot::{Control, ControlState, DocumentId, NodeId, Snapshot};
use tokio::time::{Instant, sleep};

use crate::call::{Call, Element};
use crate::outcome::{Details, ElementProblem, Error, Result};

const RETRY_DELAY: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// A press follows, and is stopped if it would land on anything else.
    Press,
    Hover,
    /// Keys or a script will change it, so it need not be exactly under the pointer.
    Edit,
}

/// An element that is ready, and the viewport as it was just before the input.
pub struct Actionable {
    pub snapshot: Snapshot,
    pub index: usize,
    pub control: Control,
    pub subject: String,
    /// Where the mouse reaches it, in its own session. Input goes there, since the browser's idea of
    /// where a frame is lags a scroll.
    pub point: Point,
    /// The same place in the top frame.
    pub point_in_tab: Point,
    _guard: PressGuard,
}

/// Turns the page's check on presses off, however the call ends.
struct PressGuard(Option<Arc<ScriptContext>>);

impl Drop for PressGuard {
    fn drop(&mut self) {
        self.0.iter().for_each(|context| context.post(functions::stop_intercepting()));
    }
}

/// A hit test, once it has been repeated in every ancestor frame.
struct Hit {
    test: HitTest,
    /// The document that `test` is about.
    document: DocumentId,
    in_session: Point,
}

async fn hit_test_ancestors(element: &Element<'_>, test: HitTest) -> Result<Hit> {
    let manager = element.tab.manager;
    let in_session = if let HitTest::Reachable { point } | HitTest::Covered { point, .. } = test {
        point
    } else {
        Point::default()
    };
    let (mut hit, mut same_session) = (Hit { test, document: element.node.document, in_session }, true);
    let path: Vec<_> = manager.state().frame_path(&element.context.frame).map(str::to_owned).collect();
    for pair in path.windows(2) {
        let (HitTest::Reachable { point } | HitTest::Covered { same_widget: true, point, .. }) =
            &mut hit.test
        else {
            break;
        };
        let parent = manager.script_context(&pair[1]).await?;
        discover_frames(manager, &parent).await;
        same_session &= parent.session.id() == element.context.session.id();
        match parent.call(functions::hit_test_frame(&pair[0], *point)).await? {
            HitTest::Reachable { point: outer } => {
                (*point, hit.in_session) = (outer, if same_session { outer } else { hit.in_session });
            }
            other => (hit.test, hit.document) = (other, parent.document),
        }
    }
    Ok(hit)
}

/// Hit-tests the element and walks the viewport: in one round trip, when it is in the top frame.
async fn examine(call: &Call<'_>, element: &Element<'_>, intent: Intent) -> Result<(Hit, Snapshot)> {
    let test = element.context.call(functions::hit_test(element.node.id, intent == Intent::Press));
    let hit = async { hit_test_ancestors(element, test.await?).await };
    let snapshot = call.snapshot(
        element.tab,
        SnapshotOptions { watch: true, ..SnapshotOptions::viewport_and([element.node]) },
    );
    if element.tab.top(|top| top.id == element.context.frame)? {
        tokio::try_join!(hit, snapshot)
    } else {
        Ok((hit.await?, snapshot.await?))
    }
}

/// The control or the panel that a covering element is part of.
async fn describe_cover(call: &Call<'_>, element: &Element<'_>, cover: NodeId) -> Result<Option<String>> {
    let snapshot = call.snapshot(element.tab, SnapshotOptions::viewport_and([cover])).await?;
    Ok(snapshot
        .index_of(cover)
        .filter(|_| call.reveals)
        .map(|index| call.subject(&snapshot, snapshot.enclosing(index))))
}

/// Waits briefly for the element to be usable. `check` refuses at once what waiting cannot mend.
pub async fn wait_until_actionable(
    call: &Call<'_>,
    element: &Element<'_>,
    intent: Intent,
    check: impl Fn(&Snapshot, usize) -> std::result::Result<(), ElementProblem>,
) -> Result<Actionable> {
    let give_up =
        (Instant::now() + element.tab.timeouts().usable()).min(call.progress.deadline - RETRY_DELAY * 5);
    loop {
        let guard = PressGuard((intent == Intent::Press).then(|| element.context.clone()));
        // Stopping a script that hangs can stop ours too.
        let is_retried = |error: &Error| matches!(error, Error::Browser(BrowserError::Protocol(_)));
        let (hit, snapshot) = match retry(2, is_retried, || examine(call, element, intent)).await {
            Err(Error::Browser(BrowserError::Interrupted)) | Ok((Hit { test: HitTest::Detached, .. }, _)) => {
                return Err(Error::StaleRef(element.name));
            }
            other => other?,
        };
        let index = snapshot.index_of(element.node);
        let subject = index.map_or_else(|| reference(element.name), |index| call.subject(&snapshot, index));
        let refuse = |problem| call.refuse(&subject, problem, Details::None);
        let is_late = Instant::now() >= give_up;
        let mut problem = ElementProblem::NotVisible;
        if let Some(index) = index.filter(|&index| snapshot.is_shown(index)) {
            let (control, is_blocked) = (Control::new(&snapshot, index), snapshot.is_blocked(index));
            check(&snapshot, index).map_err(refuse)?;
            if intent != Intent::Hover
                && call.driver.refs.lock().was_renamed(element.name, control.identity())
            {
                return Err(refuse(ElementProblem::Renamed));
            }
            let is_field = snapshot.page.element(index).is_some_and(|element| element.field.is_some())
                && control.role != "button";
            let point_in_tab = match hit.test {
                HitTest::Reachable { point } => Some(point),
                // A label or a placeholder that is drawn over a field is part of it.
                HitTest::Covered { same_widget: true, point, .. }
                    if is_field || control.role == "combobox" =>
                {
                    Some(point)
                }
                // A field that its widget has put out of sight still takes keys.
                HitTest::NotVisible if intent == Intent::Edit && is_field && !is_blocked => {
                    Some(Point::default())
                }
                _ => None,
            };
            problem = match (point_in_tab, hit.test) {
                _ if control.is(ControlState::DISABLED) && intent != Intent::Hover && !is_blocked => {
                    ElementProblem::Disabled
                }
                (Some(point_in_tab), _) => {
                    return Ok(Actionable {
                        snapshot,
                        index,
                        control,
                        subject,
                        point: hit.in_session,
                        point_in_tab,
                        _guard: guard,
                    });
                }
                (None, HitTest::Covered { by, .. }) if is_late => ElementProblem::Covered(
                    describe_cover(call, element, NodeId { document: hit.document, id: by }).await?,
                ),
                (None, HitTest::Moving) => ElementProblem::Moving,
                (None, _) => ElementProblem::NotVisible,
            };
        }
        if is_late {
            return Err(refuse(problem));
        }
        drop(guard);
        sleep(RETRY_DELAY).await;
    }
}
