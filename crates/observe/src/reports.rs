//! What the page script reports: clicks, edits, submits and changes of text.

use followspot_browser::state::TabId;
use followspot_cdp::Event;
use followspot_page::facts::Facts;
use followspot_page::snapshot::NodeId;
use followspot_recorder::events::{Activity, ElementInfo, Submission};
use serde::Deserialize;
use ts_rs::TS;

use crate::functions::FormField;
use crate::network::Network;
use crate::scans::Scans;
use crate::timeline::Timeline;
use crate::typing::TypingStep;

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[ts(export, export_to = "observe.ts")]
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BindingCalled {
    name: String,
    payload: String,
    execution_context_id: i64,
}

pub fn on_report(
    timeline: &mut Timeline,
    scans: &Scans,
    network: &mut Network,
    binding: &str,
    tab: TabId,
    event: &Event,
) -> Option<()> {
    let called = event.parse::<BindingCalled>().filter(|called| called.name == binding)?;
    let contexts = timeline.driver.tabs.script_contexts(|frame| frame.session == event.session);
    let context = contexts.iter().find(|context| context.id == called.execution_context_id)?;
    match serde_json::from_str(&called.payload).ok()? {
        PageReport::Changed { added } => {
            return scans.document(tab).map(|mut page| page.changed(added.as_deref()));
        }
        PageReport::Leaving { facts } => {
            return scans.document(tab).map(|mut page| page.unload_facts = Some(*facts));
        }
        PageReport::SubmitChanged => network.submitted = None,
        PageReport::Clicked { target } => {
            let reservation = timeline.reserve();
            timeline.publish(timeline.in_frame(reservation, tab, &context.frame), Activity::Clicked(target));
        }
        PageReport::Edited { id, target, field, inserted, editor } => {
            if let Some(mut page) = scans.document(tab) {
                page.edited |= editor;
            }
            let node = NodeId { document: context.document, id };
            if timeline.typing.as_ref().is_none_or(|step| step.field != node) {
                let reservation = timeline.reserve();
                timeline.typing =
                    Some(TypingStep::new(node, timeline.in_frame(reservation, tab, &context.frame), target));
            }
            let private = field.is_private(&timeline.driver.privacy);
            // An option of a select is the page's own text.
            let value = if private || &*field.element.tag != "select" { field.value } else { String::new() };
            timeline.typing.as_mut()?.edit(value, &inserted, private);
        }
        PageReport::Submitted { selector, method, action, fields } => {
            timeline.end_typing();
            let event = timeline.in_frame(timeline.try_reserve(called.payload.len())?, tab, &context.frame);
            let (private, open): (Vec<_>, _) =
                fields.into_iter().partition(|field| field.is_private(&timeline.driver.privacy));
            let fields = open.into_iter().map(|field| (field.name, field.value)).collect();
            let private_values = private.into_iter().map(|field| field.value).collect();
            network.submitted = url::Url::parse(&action).ok().map(|action| (method.clone(), action));
            timeline.publish(
                event,
                Activity::Submitted(Submission { selector, method, action, fields, private_values }),
            );
        }
    }
    timeline.last_tab = Some(tab);
    Some(())
}
