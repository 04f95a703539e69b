//! An agent that repeats itself.

use std::collections::{HashMap, VecDeque};

use super::MAX_REMEMBERED;
use crate::format::{Flag, FlagType, Severity, Step, StepKind, name_of};
use crate::scrub::Scrubber;
use crate::text::{cut, prefix, without_query};

const WINDOW: usize = 6;
const REPEATS: usize = 3;
const VISITS: usize = 4;

#[derive(Default)]
pub(super) struct Loops {
    /// The latest steps: what each did, if it is an action, and whether it was flagged for it.
    recent: VecDeque<(Option<String>, bool)>,
    visits: HashMap<String, usize>,
}

impl Loops {
    pub(super) fn judge(&mut self, step: &Step, scrubber: &Scrubber) -> Option<Flag> {
        // Each turn brings up to two notes, which would push a real loop out of the window.
        if matches!(step.kind, StepKind::AgentNote | StepKind::NetworkRequest) {
            return None;
        }
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        let page = without_query(step.url.as_deref().unwrap_or_default());
        let flag = |message, evidence| Flag {
            kind: FlagType::StuckLoop,
            severity: Severity::Medium,
            message,
            evidence,
        };
        let is_action = matches!(step.kind, StepKind::Click | StepKind::Type | StepKind::FormSubmit);
        let Some(selector) = step.target_selector.as_ref().filter(|_| is_action) else {
            self.recent.push_back((None, false));
            return (step.kind == StepKind::Navigate && self.visit(page) == VISITS).then(|| {
                let page = scrubber.url(page);
                flag(format!("Opened {page} {VISITS} times"), format!("{page} ×{VISITS}"))
            });
        };
        let kind = name_of(step.kind);
        let action = Some(format!("{kind} {selector} {page}"));
        let earlier: Vec<_> = self.recent.iter().filter(|(other, _)| *other == action).collect();
        let count = earlier.len() + 1;
        let is_new_loop = count >= REPEATS && !earlier.iter().any(|(_, flagged)| *flagged);
        self.recent.push_back((action, is_new_loop));
        is_new_loop.then(|| {
            let selector = cut(scrubber.text(selector), 300, "…");
            let error =
                step.error.as_ref().map(|error| format!(" ({})", prefix(&scrubber.prose(error), 120)));
            flag(
                format!("The same {kind} on {selector} came {count} times in {WINDOW} steps"),
                format!("{kind} {selector} on {}{}", scrubber.url(page), error.unwrap_or_default()),
            )
        })
    }

    fn visit(&mut self, page: &str) -> usize {
        if self.visits.len() > MAX_REMEMBERED {
            self.visits.clear();
        }
        let count = self.visits.entry(prefix(page, 2048).to_owned()).or_default();
        *count += 1;
        *count
    }
}
