//! Calls that failed, with what the page says of the element that they were aimed at.

use std::sync::Arc;

use followspot_page::refs::{Ref, RefLookup};
use followspot_recorder::events::{ActionKind, Activity, Failure, Inspection, Location};
use tokio::time::timeout;

use super::inputs::{FormField, Origin};
use super::{Aim, Ledger, QUESTION_PATIENCE, Watch};
use crate::error::Error;
use crate::members::Request;
use crate::tabs::TabId;
use crate::world::World;

impl Watch {
    /// Records a failure that the application saw. A selector is looked for in the tab last used.
    pub async fn report_error(&self, message: String, selector: Option<String>) {
        self.settle().await;
        let (reservation, tab) = {
            let ledger = &mut *self.ledger.lock();
            (self.reserve(ledger), ledger.last_tab)
        };
        let mut inspection = None;
        if let Some(selector) = selector {
            let ask = async {
                self.driver
                    .tracker
                    .top_world(tab?)
                    .await
                    .ok()?
                    .call("inspectSelector", (&selector,))
                    .await
                    .ok()
            };
            let answer = timeout(QUESTION_PATIENCE, ask).await.ok().flatten();
            let mut facts = answer.unwrap_or(Inspection { match_count: -1, ..Inspection::default() });
            facts.target.selector = selector;
            inspection = Some(facts);
        }
        let location = tab.map(|tab| self.location(tab, None)).unwrap_or_default();
        reservation
            .fill(location, Activity::Failed(Failure { attempt: ActionKind::Other, message, inspection }));
    }

    /// Records a failed call. `type` may have failed before any key told the recorder that its text is private.
    pub(super) fn on_error(&self, ledger: &mut Ledger, request: &Request, error: &Error) {
        let (tab, target) = self.aim_of(request);
        let Aim { text, action, .. } = Aim::of(request);
        let text = match request.member.as_str() {
            "type" => text,
            "computer" => action["text"].as_str().map(str::to_owned),
            _ => None,
        };
        if let Some(text) = text {
            self.withhold(ledger, text, target.as_deref());
        }
        if !matches!(error, Error::Cancelled) {
            self.on_failure(ledger, tab, request, target.as_deref(), error);
        }
    }

    /// Keeps `text` out of the run, unless the page says that its field is not private.
    fn withhold(&self, ledger: &mut Ledger, text: String, target: Option<&str>) {
        let reservation = self.sink.reserve(None);
        let Some((tab, world, id)) = target.and_then(Ref::parse).and_then(|name| self.locate(name)) else {
            return reservation.fill(Location::default(), Activity::Untyped(text));
        };
        let asked = world.call::<Option<FormField>, _>("inspectField", (id,));
        self.queue(ledger, tab, |watch| async move {
            match timeout(QUESTION_PATIENCE, asked).await {
                Ok(Ok(Some(field))) if !watch.is_withheld(&field) => {}
                Ok(Ok(Some(_))) if text.len() > 2 => {
                    reservation.fill(Location::default(), Activity::Secrets(vec![text]));
                }
                _ => reservation.fill(Location::default(), Activity::Untyped(text)),
            }
        });
    }

    fn locate(&self, name: Ref) -> Option<(TabId, Arc<World>, u32)> {
        let RefLookup::Found(target, _) = self.driver.refs.lock().lookup(name) else { return None };
        let state = self.driver.tracker.state();
        state.frame_of(target.document).map(|(frame, world)| (frame.tab, world.clone(), target.id))
    }

    fn on_failure(
        &self,
        ledger: &mut Ledger,
        tab: Option<TabId>,
        request: &Request,
        target: Option<&str>,
        error: &Error,
    ) {
        let attempt = match request.member.as_str() {
            "click" | "click_at" | "set_checked" => ActionKind::Click,
            "type" | "select_option" => ActionKind::Type,
            _ => ActionKind::Other,
        };
        let message = if attempt == ActionKind::Other {
            format!("{}: {error}", request.member)
        } else {
            error.to_string()
        };
        let failed = move |inspection| Activity::Failed(Failure { attempt, message, inspection });
        // A refused call must leave the running call's id and typing alone.
        let reservation = self.sink.reserve(request.call_id.clone().or_else(|| ledger.call.clone()));
        let location = tab.map_or_else(Location::default, |tab| self.location(tab, None));
        let Some(name) = target.and_then(Ref::parse) else { return reservation.fill(location, failed(None)) };

        let lookup = self.driver.refs.lock().lookup(name);
        let mut lost = Inspection { gone: !matches!(lookup, RefLookup::Unknown), ..Inspection::default() };
        // It finds nothing in a replay either, and repeats of it are seen to be a loop.
        lost.target.selector = format!("aria-ref={name}");
        let Some((tab, world, id)) = self.locate(name) else {
            return reservation.fill(location, failed(Some(lost)));
        };
        let origin = Origin {
            reservation,
            tab,
            frame: world.frame.clone(),
            location: self.location(tab, Some(&world.frame)),
        };
        let asked = world.call::<Inspection, _>("inspect", (id,));
        self.queue(ledger, tab, |watch| async move {
            let answer = timeout(QUESTION_PATIENCE, asked).await.ok().and_then(Result::ok);
            let inspection = answer.map(|facts| if facts.target.selector.is_empty() { lost } else { facts });
            watch.deliver(&mut watch.ledger.lock(), origin, failed(inspection));
        });
    }
}
