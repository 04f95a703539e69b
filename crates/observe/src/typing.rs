//! Joins consecutive edits of one field into one step.

use std::time::Duration;

use followspot_page::snapshot::NodeId;
use followspot_recorder::events::{Activity, ElementInfo, Typing};
use tokio::time::Instant;

use crate::frames::FrameEvent;

/// Typing that pauses for this long has ended.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);
/// A field's value is kept after each key while it is this short, since a page may send any of them.
const MAX_PARTIAL_BYTES: usize = 256;
const MAX_INSERTED_BYTES: usize = 100_000;

pub struct TypingStep {
    pub field: NodeId,
    event: FrameEvent,
    typing: Typing,
    /// The keys as they were typed, which a field may reformat or an editor spread over many nodes.
    inserted: String,
    last_edit: Instant,
}

impl TypingStep {
    pub fn new(field: NodeId, event: FrameEvent, target: ElementInfo) -> Self {
        let typing = Typing { target, values: Vec::new(), private: false };
        Self { field, event, typing, inserted: String::new(), last_edit: Instant::now() }
    }

    pub fn edit(&mut self, value: String, inserted: &str, private: bool) {
        self.last_edit = Instant::now();
        self.typing.private |= private;
        if self.inserted.len() < MAX_INSERTED_BYTES {
            self.inserted.push_str(inserted);
        }
        let values = &mut self.typing.values;
        let is_full = values.len() > MAX_PARTIAL_BYTES;
        values.pop_if(|last| is_full || last.len() > MAX_PARTIAL_BYTES);
        values.extend(Some(value).filter(|value| !value.is_empty()));
    }

    pub fn is_idle(&self) -> bool {
        self.last_edit.elapsed() > IDLE_TIMEOUT
    }

    pub fn finish(mut self) -> (FrameEvent, Activity) {
        if !self.inserted.is_empty() && self.typing.values.last() != Some(&self.inserted) {
            self.typing.values.insert(0, self.inserted);
        }
        (self.event, Activity::Typed(self.typing))
    }
}
