//! Clicks, edits and submits, as the page script reports them.

use std::collections::HashMap;
use std::time::Duration;

use followspot_cdp::Event;
use followspot_page::facts::Facts;
use followspot_page::snapshot::{DocumentId, FieldHints};
use followspot_recorder::events::{Activity, ElementInfo, Location, Reservation, Submission, Typing};
use futures_util::future::join_all;
use serde::Deserialize;
use tokio::time::{Instant, timeout};
use ts_rs::TS;

use super::{Ledger, QUESTION_PATIENCE, Watch};
use crate::tabs::TabId;

/// Typing that pauses for this long has ended.
const PAUSE: Duration = Duration::from_millis(1500);
/// A field's value is kept after each key while it is this short, since a page may send any of them.
const MAX_DRAFT_BYTES: usize = 256;
const MAX_INSERTED_BYTES: usize = 100_000;
/// How Playwright's selectors step from a frame's element into its document.
const ENTER_FRAME: &str = " >> internal:control=enter-frame >> ";

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[ts(export, export_to = "watch.ts")]
enum PageReport {
    Clicked {
        target: ElementInfo,
    },
    Edited {
        id: u32,
        target: ElementInfo,
        field: Box<FormField>,
        inserted: String,
        /// The field is an editable region, whose content is page text.
        editor: bool,
    },
    Submitted {
        selector: String,
        method: String,
        action: String,
        fields: Vec<FormField>,
    },
    /// The last submit was prevented, or the form now sends values that were not reported.
    SubmitChanged,
    /// `added` is the new text, unless there is too much of it.
    Changed {
        added: Option<String>,
    },
    Leaving {
        #[ts(as = "followspot_page::facts::PackedFacts")]
        facts: Box<Facts>,
    },
}

#[derive(Deserialize, TS)]
#[ts(export, export_to = "watch.ts")]
pub(super) struct FormField {
    name: String,
    value: String,
    hints: FieldHints,
    /// It lies in a masked element, or nothing is known of it.
    masked: bool,
}

/// The edits to one field that make one step.
pub(super) struct Burst {
    field: (DocumentId, u32),
    origin: Origin,
    typing: Typing,
    /// The keys as they were typed, which a field may reformat or an editor spread over many nodes.
    inserted: String,
    last: Instant,
}

/// The place of an event that has a selector.
pub(super) struct Origin {
    pub reservation: Reservation,
    pub tab: TabId,
    pub frame: String,
    pub location: Location,
}

impl Watch {
    pub(super) fn on_report(&self, ledger: &mut Ledger, tab: TabId, event: &Event) -> Option<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Called {
            name: String,
            payload: String,
            execution_context_id: i64,
        }
        let called = event.parse::<Called>().filter(|called| called.name == self.binding)?;
        let world = self.worlds().into_iter().find(|world| {
            world.context_id == called.execution_context_id && world.session.id() == event.session
        })?;
        let origin = |reservation| Origin {
            reservation,
            tab,
            frame: world.frame.clone(),
            location: self.location(tab, Some(&world.frame)),
        };
        match serde_json::from_str(&called.payload).ok()? {
            PageReport::Changed { added } => {
                return ledger.pages.get_mut(&tab).map(|page| page.changed(added.as_deref()));
            }
            PageReport::Leaving { facts } => return ledger.pages.get(&tab).map(|page| page.leaving(*facts)),
            PageReport::SubmitChanged => ledger.traffic.submitted = None,
            PageReport::Clicked { target } => {
                let origin = origin(self.reserve(ledger));
                self.deliver(ledger, origin, Activity::Clicked(target));
            }
            PageReport::Edited { id, target, field, inserted, editor } => {
                if let Some(page) = ledger.pages.get(&tab).filter(|_| editor) {
                    page.edited();
                }
                let key = (world.document, id);
                if ledger.burst.as_ref().is_none_or(|burst| burst.field != key) {
                    let (origin, typing) =
                        (origin(self.reserve(ledger)), Typing { target, values: Vec::new(), private: false });
                    ledger.burst = Some(Burst {
                        field: key,
                        origin,
                        typing,
                        inserted: String::new(),
                        last: Instant::now(),
                    });
                }
                let private = self.is_withheld(&field);
                ledger.burst.as_mut()?.edit(*field, &inserted, private);
            }
            PageReport::Submitted { selector, method, action, fields } => {
                self.close_burst(ledger);
                let reservation = self.sink.try_reserve(ledger.call.clone(), called.payload.len())?;
                let (private, open): (Vec<_>, _) =
                    fields.into_iter().partition(|field| self.is_withheld(field));
                let fields = open.into_iter().map(|field| (field.name, field.value)).collect();
                let private_values = private.into_iter().map(|field| field.value).collect();
                ledger.traffic.submitted =
                    url::Url::parse(&action).ok().map(|action| (method.clone(), action));
                let submission = Submission { selector, method, action, fields, private_values };
                self.deliver(ledger, origin(reservation), Activity::Submitted(submission));
            }
        }
        ledger.last_tab = Some(tab);
        Some(())
    }

    pub(super) fn is_withheld(&self, field: &FormField) -> bool {
        field.masked || self.is_private(&field.hints)
    }

    /// By the standard rule, or by what the application's `hideValues` has said of such a field.
    pub(super) fn is_private(&self, hints: &FieldHints) -> bool {
        let is_same =
            |other: &FieldHints| other.attributes == hints.attributes && other.input_type == hints.input_type;
        hints.is_private()
            || self.driver.hidden_fields.lock().iter().any(|(other, hide)| *hide && is_same(other))
    }

    pub(super) fn close_burst(&self, ledger: &mut Ledger) {
        if let Some(Burst { origin, mut typing, inserted, .. }) = ledger.burst.take() {
            if !inserted.is_empty() && typing.values.last() != Some(&inserted) {
                typing.values.insert(0, inserted);
            }
            self.deliver(ledger, origin, Activity::Typed(typing));
        }
    }

    pub(super) fn close_idle_burst(&self, ledger: &mut Ledger) {
        if ledger.running.is_none() && ledger.burst.as_ref().is_some_and(|burst| burst.last.elapsed() > PAUSE)
        {
            self.close_burst(ledger);
        }
    }

    /// Publishes an activity with its selector made to start at the top frame.
    pub(super) fn deliver(
        &self,
        ledger: &mut Ledger,
        Origin { reservation, tab, frame, location }: Origin,
        mut activity: Activity,
    ) {
        if let Some(path) = self.frame_path(ledger, &frame) {
            anchor(&mut activity, Some(&path));
            return reservation.fill(location, activity);
        }
        self.queue(ledger, tab, |watch| async move {
            watch.learn_owners(tab).await;
            anchor(&mut activity, watch.frame_path(&watch.ledger.lock(), &frame).as_deref());
            reservation.fill(location, activity);
        });
    }

    fn frame_path(&self, ledger: &Ledger, frame: &str) -> Option<String> {
        let state = self.driver.tracker.state();
        let mut lineage: Vec<_> = state.lineage(frame).collect();
        lineage.pop().filter(|top| state.tabs.iter().any(|tab| tab.target == *top))?;
        lineage
            .iter()
            .rev()
            .map(|frame| Some(format!("{}{ENTER_FRAME}", ledger.owners.get(*frame)?)))
            .collect()
    }

    /// Asked ahead of need, since a click in a frame can take the page around it away.
    pub(super) async fn learn_owners(&self, tab: TabId) {
        let tracker = &self.driver.tracker;
        let mut parents = self.worlds();
        {
            let state = tracker.state();
            let holds = |parent: &str| {
                state.frames.values().any(|f| f.tab == tab && f.parent.as_deref() == Some(parent))
            };
            parents.retain(|world| holds(&world.frame));
        }
        let ask = |world: std::sync::Arc<crate::world::World>| async move {
            tracker.adopt_frames(&world).await;
            let owners: HashMap<String, String> = world.call("frameSelectors", ()).await.unwrap_or_default();
            self.ledger.lock().owners.extend(owners);
        };
        let _ = timeout(QUESTION_PATIENCE, join_all(parents.into_iter().map(ask))).await;
    }
}

impl Burst {
    fn edit(&mut self, FormField { value, hints, .. }: FormField, inserted: &str, private: bool) {
        self.last = Instant::now();
        self.typing.private |= private;
        if self.inserted.len() < MAX_INSERTED_BYTES {
            self.inserted.push_str(inserted);
        }
        let values = &mut self.typing.values;
        let is_full = values.len() > MAX_DRAFT_BYTES;
        values.pop_if(|last| is_full || last.len() > MAX_DRAFT_BYTES);
        // A choice from a list is the page's own text.
        if !value.is_empty() && (private || hints.input_type != "select") {
            values.push(value);
        }
    }
}

/// Puts `path` before the activity's selector. With no path, a selector would find something else.
fn anchor(activity: &mut Activity, path: Option<&str>) {
    let selector = match activity {
        Activity::Clicked(target) | Activity::Typed(Typing { target, .. }) => &mut target.selector,
        Activity::Submitted(submission) => &mut submission.selector,
        Activity::Failed(failure) => match &mut failure.inspection {
            Some(inspection) => &mut inspection.target.selector,
            None => return,
        },
        _ => return,
    };
    let Some(path) = path.filter(|_| !selector.is_empty()) else { return selector.clear() };
    // A replay picks an option if, and only if, the whole selector starts with the letters "select".
    let opens_with_list = |selector: &str| {
        let rest = selector.strip_prefix("select");
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-'))
    };
    let is_list = selector
        .split(" >> nth=")
        .next()
        .and_then(|css| css.rsplit(" > ").next())
        .is_some_and(opens_with_list);
    let whole = format!("{path}{selector}");
    *selector = match (is_list, whole.starts_with("select")) {
        (true, false) => format!("select:not(*), {whole}"),
        (false, true) => format!("css={whole}"),
        _ => whole,
    };
}
