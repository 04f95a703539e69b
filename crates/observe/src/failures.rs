//! Calls that failed, with what the page says of the element that they were aimed at.

use std::sync::Arc;

use followspot_browser::script::ScriptContext;
use followspot_browser::state::TabId;
use followspot_page::refs::{Ref, RefLookup};
use followspot_recorder::events::{ActionKind, Activity, Failure, Inspection, Location};
use followspot_tools::{CommandKind, Driver, Error, Request};
use tokio::time::timeout;

use crate::frames::location;
use crate::functions::{REPLY_TIMEOUT, inspect, inspect_field, inspect_selector};
use crate::timeline::Timeline;

/// Reserves a failure that the application saw. The result fills it in.
pub fn record_reported(
    timeline: &mut Timeline,
    message: String,
    selector: Option<String>,
) -> impl Future<Output = ()> + use<> {
    let (reservation, tab, manager) = (timeline.reserve(), timeline.last_tab, timeline.driver.tabs.clone());
    async move {
        let mut inspection = None;
        if let Some(selector) = selector {
            let ask = async {
                let frame = manager.state().tab(tab?)?.target.clone();
                manager.script_context(&frame).await.ok()?.call(inspect_selector(&selector)).await.ok()
            };
            let reply = timeout(REPLY_TIMEOUT, ask).await.ok().flatten();
            inspection
                .insert(reply.unwrap_or(Inspection { match_count: -1, ..Inspection::default() }))
                .target
                .selector = selector;
        }
        let location = tab.map(|tab| location(&manager.state(), tab, None)).unwrap_or_default();
        reservation
            .fill(location, Activity::Failed(Failure { attempt: ActionKind::Other, message, inspection }));
    }
}

/// Records a failed call in `tab`.
pub fn record(timeline: &mut Timeline, tab: Option<TabId>, request: &Request, error: &Error) {
    let target = request.command.target().and_then(Ref::parse);
    // Typing may have failed before any key told the recorder that its text is private.
    if let Some(text) = request.command.typed_text() {
        withhold(timeline, text.to_owned(), target);
    }
    if matches!(error, Error::Browser(followspot_browser::Error::Cancelled)) {
        return;
    }
    let message = timeline.driver.phrases.error(error);
    let (attempt, message) = match request.command.kind() {
        CommandKind::Click => (ActionKind::Click, message),
        CommandKind::Edit => (ActionKind::Type, message),
        _ => (ActionKind::Other, format!("{}: {message}", request.name)),
    };
    let failed = move |inspection| Activity::Failed(Failure { attempt, message, inspection });
    // A refused call must leave the running call's id and typing alone.
    let reservation = timeline.sink.reserve(request.call_id.clone().or_else(|| timeline.call_id.clone()));
    let location = tab.map(|tab| timeline.location(tab, None)).unwrap_or_default();
    let Some(target) = target else { return reservation.fill(location, failed(None)) };

    let gone = !matches!(timeline.driver.refs.lock().lookup(target), RefLookup::Unknown);
    let mut missing = Inspection { gone, ..Inspection::default() };
    // It finds nothing in a replay either, and repeats of it are seen to be a loop.
    missing.target.selector = format!("aria-ref={target}");
    let Some((tab, context, id)) = locate(&timeline.driver, target) else {
        return reservation.fill(location, failed(Some(missing)));
    };
    let (event, selectors) =
        (timeline.in_frame(reservation, tab, &context.frame), timeline.selectors.clone());
    let reply = context.call(inspect(id));
    timeline.queue(tab, async move {
        let reply = timeout(REPLY_TIMEOUT, reply).await.ok().and_then(Result::ok);
        let inspection = reply.map(|found| if found.target.selector.is_empty() { missing } else { found });
        selectors.publish(event, failed(inspection)).await;
    });
}

/// Keeps `text` out of the run, unless the page says that its field is not private.
fn withhold(timeline: &mut Timeline, text: String, target: Option<Ref>) {
    let (reservation, driver) = (timeline.sink.reserve(None), timeline.driver.clone());
    let Some((tab, context, id)) = target.and_then(|target| locate(&driver, target)) else {
        return reservation.fill(Location::default(), Activity::Untyped(text));
    };
    let reply = context.call(inspect_field(id));
    timeline.queue(tab, async move {
        let activity = match timeout(REPLY_TIMEOUT, reply).await {
            Ok(Ok(Some(field))) if !field.is_private(&driver.privacy) => return,
            Ok(Ok(Some(_))) if text.len() > 2 => Activity::Secrets(vec![text]),
            _ => Activity::Untyped(text),
        };
        reservation.fill(Location::default(), activity);
    });
}

fn locate(driver: &Driver, target: Ref) -> Option<(TabId, Arc<ScriptContext>, u32)> {
    let RefLookup::Found(node, _) = driver.refs.lock().lookup(target) else { return None };
    let tab = driver.tabs.state().frame_of(node.document)?.tab;
    Some((tab, driver.tabs.script_context_of(node.document)?, node.id))
}
