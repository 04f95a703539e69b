//! Change reports for what an outline leaves out: positions, sizes, drawings, colours and the selection.
//!
//! Two screenshots would show any change, but they would add four frames to every action, could not name what
//! changed, and would differ for each blink of a caret. So the report says what it compared instead.

use std::collections::BTreeMap;

use followspot_text::unicode;

use super::checks::selected_text;
use super::describe::and_more;
use super::layout::{Layout, name, pixels};
use crate::facts::{Drawing, DrawnState, TextSelection};
use crate::refs::Refs;
use crate::snapshot::{DocumentId, NodeId, Snapshot};

const MAX_SELECTED_CHARS: usize = 120;
const MAX_DRAWINGS_NAMED: usize = 2;

/// How a snapshot of the viewport looks. Its walk must have gathered the [`DrawnState`].
#[derive(Debug, Default)]
pub struct Appearance {
    layout: Layout,
    documents: BTreeMap<DocumentId, DrawnState>,
}

/// The smallest differences, which are only worth saying of an action that had no other effect.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum MinorChange {
    /// Nothing suggests one.
    #[default]
    None,
    /// The DOM or a style changed to no known effect, or a drawing cannot be read.
    Unknown,
    Scrolled,
    CaretMoved,
    Deselected,
    /// With the names of what changed colour, as model text.
    Recolored(String),
    /// Something without a name changed its colour, shape or position.
    Repainted,
}

/// Selected text, if a person can read all of it on screen and none of it is private.
fn quotable(snapshot: &Snapshot, selection: &TextSelection) -> Option<String> {
    let text = selection.text.as_deref()?;
    let readable = if selection.editable {
        selected_text(snapshot, text)?
    } else if snapshot.has_secrets() {
        // A few letters of a secret are not redacted, and could be selected one at a time.
        return None;
    } else {
        // A selection and a snapshot put spaces between boxes differently.
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let start: String = snapshot.clean(text).chars().take(MAX_SELECTED_CHARS + 1).collect();
        let is_shown = unspaced(&snapshot.text(snapshot.page.all())).contains(&unspaced(&start));
        (is_shown && !start.is_empty()).then_some(start)?
    };
    Some(unicode::shorten(&readable, MAX_SELECTED_CHARS).into_owned())
}

fn describe_drawing(id: NodeId, drawing: &Drawing, snapshot: &Snapshot, refs: &mut Refs) -> String {
    let control = snapshot.index_of(id).filter(|&index| snapshot.role(index).is_some());
    if let Some(index) = control.filter(|&index| snapshot.stats[index].bytes == 0) {
        return name(index, snapshot, refs);
    }
    if let Some(document) = snapshot.page.documents.first().filter(|top| top.id == id.document) {
        let [left, top, width, height] = pixels(drawing.rect.intersect(document.info.viewport));
        format!("the {width}×{height} px drawing at ({left}, {top})")
    } else {
        "a drawing in a frame".to_owned()
    }
}

impl Appearance {
    pub fn new(snapshot: &Snapshot) -> Self {
        let page = &snapshot.page;
        let shown = page.documents.iter().filter(|document| {
            let owner = document.nodes.clone().next().and_then(|root| page.ancestors(root).next());
            owner.is_none_or(|owner| page.is_visible(owner) && page.nodes[owner].on_screen())
        });
        let documents = shown.filter_map(|document| Some((document.id, document.info.drawn_state.clone()?)));
        Self { layout: Layout::new(snapshot), documents: documents.collect() }
    }

    fn has_mutated(&self) -> bool {
        self.documents.values().any(|state| state.mutations > 0)
    }

    /// The selection of each document in which it differs, as it is and as it was.
    fn selections<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = [Option<&'a TextSelection>; 2]> {
        let pairs = self.documents.iter().filter_map(|(id, now)| Some([now, before.documents.get(id)?]));
        pairs.map(|pair| pair.map(|state| state.selection.as_ref())).filter(|[now, was]| now != was)
    }

    /// What has moved or been resized, as lines of model text. `snapshot` is the one that `self` was made from.
    pub fn motions(
        &self,
        before: &Self,
        new_content: bool,
        snapshot: &Snapshot,
        refs: &mut Refs,
    ) -> Vec<String> {
        // With no mutation, it is a hover effect or an animation that was already running.
        if self.has_mutated() {
            self.layout.motions(&before.layout, new_content, snapshot, refs)
        } else {
            Vec::new()
        }
    }

    /// The text that has been selected, as model text.
    pub fn selected(&self, before: &Self, snapshot: &Snapshot) -> Option<String> {
        let selection = self.selections(before).find_map(|[now, _]| now.filter(|now| !now.is_empty()))?;
        Some(match quotable(snapshot, selection) {
            Some(text) => format!("\"{text}\" is selected."),
            None => "Some text is selected.".to_owned(),
        })
    }

    /// The drawings that have changed, as model text.
    pub fn redrawn(&self, before: &Self, snapshot: &Snapshot, refs: &mut Refs) -> Option<String> {
        let mut changed = Vec::new();
        for (&document, state) in &self.documents {
            let earlier = before.documents.get(&document).map_or(&[][..], |state| &state.drawings);
            for now in &state.drawings {
                // A chart is often replaced by a new one in the same place.
                let was = earlier.iter().find(|was| was.id == now.id);
                let was = was.or_else(|| earlier.iter().find(|was| was.rect == now.rect));
                if was.is_some_and(|was| was.fingerprint != now.fingerprint) {
                    changed.push((NodeId { document, id: now.id }, now));
                }
            }
        }
        let named = changed.iter().take(MAX_DRAWINGS_NAMED);
        let named: Vec<_> =
            named.map(|(id, drawing)| describe_drawing(*id, drawing, snapshot, refs)).collect();
        let more = and_more(changed.len() - named.len(), "");
        (!named.is_empty())
            .then(|| format!("Redrawn, as a screenshot would show: {}{more}", named.join("; ")))
    }

    pub fn minor_change(&self, before: &Self, snapshot: &Snapshot, refs: &mut Refs) -> MinorChange {
        let is_repainted = self.layout.paint != before.layout.paint;
        let mut drawings = self.documents.values().flat_map(|state| &state.drawings);
        if self.layout.has_scrolled(&before.layout) {
            MinorChange::Scrolled
        } else if self.selections(before).any(|[_, was]| was.is_some_and(|was| !was.is_empty())) {
            MinorChange::Deselected
        } else if self
            .selections(before)
            .any(|pair| pair.iter().all(|caret| caret.is_some_and(|caret| caret.editable)))
        {
            MinorChange::CaretMoved
        } else if is_repainted && self.has_mutated() {
            self.layout
                .recolored(&before.layout, snapshot, refs)
                .map_or(MinorChange::Repainted, MinorChange::Recolored)
        } else if is_repainted || self.has_mutated() || drawings.any(|drawing| drawing.fingerprint == 0) {
            MinorChange::Unknown
        } else {
            MinorChange::None
        }
    }
}
