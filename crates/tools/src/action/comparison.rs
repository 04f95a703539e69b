//! Compares the viewport after an action with how it was before.

use followspot_page::refs::Refs;
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views::{Appearance, ViewportOutline};

use crate::outcome::Changes;

/// The viewport before an action.
pub struct Baseline {
    outline: ViewportOutline,
    appearance: Appearance,
    /// A control whose new value the command reports itself.
    edited: Option<NodeId>,
}

impl Baseline {
    pub fn new(snapshot: &Snapshot, refs: &mut Refs, edited: Option<NodeId>) -> Self {
        Self {
            outline: ViewportOutline::new(snapshot, refs, edited),
            appearance: Appearance::new(snapshot),
            edited,
        }
    }

    /// The changes in the viewport. The other fields are left empty.
    pub fn compare(&self, after: &Snapshot, refs: &mut Refs) -> Changes {
        let viewport = ViewportOutline::new(after, refs, self.edited).changes_since(&self.outline, refs);
        let (now, before) = (Appearance::new(after), &self.appearance);
        let mut lines = Vec::new();
        // An edit selects the old value and moves labels and handles, which is no news.
        if self.edited.is_none() {
            lines.extend(now.selected(before, after));
            lines.extend(now.motions(before, viewport.is_some(), after, refs));
        }
        lines.extend(now.redrawn(before, after, refs));
        Changes {
            viewport,
            appearance: (!lines.is_empty()).then(|| lines.join("\n")),
            minor: now.minor_change(before, after, refs),
            ..Changes::default()
        }
    }
}
