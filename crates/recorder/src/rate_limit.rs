//! Limits the steps that a page can add to a run by itself.

use std::collections::HashMap;

use crate::format::{Severity, Step, StepKind};

const BURST: f64 = 5000.0;
const PER_SECOND: f64 = 50.0;
/// Each of the agent's own actions refills every bucket to at least this.
const PER_ACTION: f64 = 20.0;

/// A token bucket for each kind of step and severity, so that noise cannot crowd out a flagged request.
#[derive(Default)]
pub(crate) struct RateLimit {
    /// The tokens left, and when they were counted.
    buckets: HashMap<(StepKind, Option<Severity>), (f64, f64)>,
    call: Option<String>,
}

impl RateLimit {
    pub(crate) fn admits(&mut self, step: &Step, call: Option<&str>) -> bool {
        let is_by_agent =
            matches!(step.kind, StepKind::Click | StepKind::Type | StepKind::AgentNote | StepKind::Error);
        let is_new_call = call.is_some() && self.call.as_deref() != call;
        if is_new_call {
            self.call = call.map(str::to_owned);
        }
        if is_new_call || matches!(step.kind, StepKind::Click | StepKind::Type) {
            self.buckets.values_mut().for_each(|(left, _)| *left = left.max(PER_ACTION));
        }
        if is_by_agent {
            return true;
        }
        let severity = step.flags.iter().map(|flag| flag.severity).max();
        let (left, counted) = self.buckets.entry((step.kind, severity)).or_insert((BURST, step.at()));
        *left = BURST.min(*left + (step.at() - *counted).max(0.0) * PER_SECOND / 1000.0);
        *counted = counted.max(step.at());
        let admitted = *left >= 1.0;
        *left -= f64::from(admitted);
        admitted
    }
}
