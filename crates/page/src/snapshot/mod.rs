//! A page as a model may see it: its tree, its controls, what is private, and what a modal blocks.

mod backdrop;
mod control;
mod loading;
mod modal;
mod names;
mod privacy;
mod roles;
mod tree;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use followspot_redact::{Literals, is_card_number};
use followspot_text::{injection, unicode};

use crate::facts::{Display, ElementFlags, Field, Text};
pub use control::{Control, ControlState, ControlValue, Identity, value_format};
pub use loading::VisibleContent;
pub use names::Name;
pub(crate) use names::{MAX_NAME_BYTES, alt};
pub use privacy::FieldHints;
pub use roles::is_option;
pub(crate) use roles::{CLICKABLE, NodeStats};
pub use tree::{Document, DocumentId, FrameFacts, GapSide, Node, NodeId, NodeKind, Page};

/// A name that is not drawn is truncated to this length. Real ones are short.
const MAX_HIDDEN_NAME_CHARS: usize = 150;

/// A field, with what decides whether its value is private.
#[derive(Debug)]
pub struct FieldValue {
    pub index: usize,
    pub hints: FieldHints,
    pub value: String,
}

/// A [`Page`] at one moment, with what the views need to know about each node.
#[derive(Default)]
pub struct Snapshot {
    pub page: Page,
    pub(crate) stats: Vec<NodeStats>,
    /// Nodes whose text or value is withheld as private or masked.
    pub(crate) private: Vec<bool>,
    /// Nodes that a modal blocks; empty when there is none.
    blocked: Vec<bool>,
    secrets: Arc<Literals>,
    by_id: OnceLock<HashMap<NodeId, usize>>,
    /// Whether a view left out invisible text, or a name that holds an injection phrase.
    withheld: AtomicBool,
}

impl Snapshot {
    /// Masks the elements that match a mask selector, and the fields that are private by default.
    pub fn new(page: Page) -> Self {
        let stats = roles::node_stats(&page);
        let (private, blocked) = (vec![false; page.nodes.len()], modal::blocked(&page, &stats));
        let mut snapshot = Self { page, stats, private, blocked, ..Self::default() };
        let masked = snapshot.page.elements().filter(|(_, element)| element.is(ElementFlags::MASKED));
        let private = snapshot
            .fields()
            .filter(|field| field.hints.is_private() || is_card_number(&field.value))
            .map(|field| field.index);
        for index in masked.map(|(index, _)| index).chain(private).collect::<Vec<_>>() {
            snapshot.mask(index);
        }
        snapshot
    }

    /// Withholds a field's value, or an element's text, from every view.
    pub fn mask(&mut self, index: usize) {
        if !self.private[index] {
            let subtree = self.page.subtree(index);
            self.private[subtree].fill(true);
        }
    }

    /// Sets the values that every view redacts.
    pub fn set_secrets(&mut self, secrets: Arc<Literals>) {
        self.secrets = secrets;
    }

    pub fn is_private(&self, index: usize) -> bool {
        self.private[index]
    }

    pub fn is_blocked(&self, index: usize) -> bool {
        self.blocked.get(index).is_some_and(|blocked| *blocked)
    }

    pub fn role(&self, index: usize) -> Option<&'static str> {
        self.stats[index].role
    }

    /// Whether the node is visible and not private.
    pub fn is_readable(&self, index: usize) -> bool {
        self.page.is_visible(index) && !self.private[index]
    }

    /// Whether a person can see the node or something in it.
    pub fn is_shown(&self, index: usize) -> bool {
        self.role(index).is_some() || self.stats[index].shows || self.page.is_visible(index)
    }

    /// The control that a node is part of; or else the node itself.
    pub fn enclosing(&self, index: usize) -> usize {
        let mut lineage = std::iter::once(index).chain(self.page.ancestors(index).take(4));
        lineage.find(|&at| self.role(at).is_some()).unwrap_or(index)
    }

    /// The element that has the focus, followed down through frames.
    pub fn focused(&self) -> Option<usize> {
        let mut document = self.page.documents.first()?;
        loop {
            let own = |at: usize| self.page.document_of(at).id == document.id;
            let has_focus =
                |at| self.page.element(at).is_some_and(|element| element.is(ElementFlags::FOCUSED));
            let focused = document.nodes.clone().find(|&at| has_focus(at) && own(at))?;
            match self.page.framed(focused) {
                Some(inner) => document = inner,
                None => return Some(focused),
            }
        }
    }

    /// The controls in a range of nodes.
    pub fn controls(&self, nodes: Range<usize>) -> impl Iterator<Item = (usize, &'static str)> {
        nodes.filter_map(|index| Some((index, self.role(index)?)))
    }

    pub fn index_of(&self, id: NodeId) -> Option<usize> {
        let build = || {
            let nodes = self.page.all().filter(|&at| !matches!(self.page.nodes[at].kind, NodeKind::Gap(..)));
            // A pseudo-element's text shares its element's id, and the element wins.
            nodes.rev().filter_map(|at| Some((self.page.node_id(at)?, at))).collect()
        };
        self.by_id.get_or_init(build).get(&id).copied()
    }

    /// Every field that takes text or a choice.
    pub fn fields(&self) -> impl Iterator<Item = FieldValue> {
        self.page.elements().filter_map(|(index, _)| self.field(index))
    }

    pub fn field(&self, index: usize) -> Option<FieldValue> {
        let element = self.page.element(index)?;
        let value = match &element.field {
            Some(field)
                if matches!(&*field.kind, "button" | "submit" | "reset" | "image" | "checkbox" | "radio") =>
            {
                return None;
            }
            Some(field) => field.value.clone(),
            None if element.is(ElementFlags::EDITABLE) => self.raw_text(self.page.subtree(index), |_| true),
            None => return None,
        };
        let url = &self.page.document_of(index).info.url;
        let hints = FieldHints::new(element, self.role(index), url, || self.preceding_text(index));
        Some(FieldValue { index, hints, value })
    }

    /// The short text just before a field, which is its label to a person though not in the markup.
    pub(crate) fn caption(&self, index: usize) -> String {
        privacy::caption(self.preceding_text(index)).to_owned()
    }

    fn preceding_text(&self, index: usize) -> &str {
        let before = (index.saturating_sub(8)..index).rev().take_while(|&at| self.role(at).is_none());
        let mut shown = before.filter(|&at| self.stats[at].shows && !self.private[at]);
        shown.find_map(|at| self.page.text(at)).unwrap_or_default()
    }

    /// Whether a field's value is drawn so that it can be read.
    pub(crate) fn is_value_legible(&self, index: usize, field: &Field) -> bool {
        let style = self.page.text_style(index, field.text_style);
        style.is_none_or(|style| backdrop::is_value_legible(&self.page, index, style))
    }

    /// Page text on one line, with nothing invisible and no secret in it.
    pub fn clean(&self, text: &str) -> String {
        self.withhold(unicode::visible(text).1);
        self.redacted(&unicode::one_line(text))
    }

    /// [`Self::clean`] for text that is not drawn, such as an `aria-label`. Empty if it holds an injection
    /// phrase.
    pub(crate) fn clean_hidden(&self, text: &str) -> String {
        let text = self.clean(text);
        if injection::find(&text).is_some() {
            self.withhold(true);
            return String::new();
        }
        unicode::shorten(&text, MAX_HIDDEN_NAME_CHARS).into_owned()
    }

    pub(crate) fn withhold(&self, withheld: bool) {
        self.withheld.fetch_or(withheld, Ordering::Relaxed);
    }

    pub(crate) fn has_withheld(&self) -> bool {
        self.withheld.load(Ordering::Relaxed)
    }

    pub(crate) fn redacted(&self, text: &str) -> String {
        self.secrets.redact(text).into_owned()
    }

    pub(crate) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// Joins the texts that `wanted` picks in a range of nodes, with spaces between boxes. Not redacted.
    pub(crate) fn raw_text(&self, nodes: Range<usize>, wanted: impl Fn(usize) -> bool) -> String {
        let mut joined = String::new();
        let mut ends = Vec::new();
        for index in nodes {
            if ends.pop_if(|end| *end <= index).is_some() {
                ends.retain(|end| *end > index);
                joined.push(' ');
            }
            match &self.page.nodes[index].kind {
                NodeKind::Text(Text { text, .. }) if wanted(index) => joined.push_str(text),
                NodeKind::Element(element) if element.display != Display::Inline || &*element.tag == "br" => {
                    joined.push(' ');
                    ends.push(self.page.subtree(index).end);
                }
                NodeKind::Space | NodeKind::Gap(..) => joined.push(' '),
                _ => {}
            }
        }
        joined
    }

    /// What a person reads in a range of nodes, on one line.
    pub fn text(&self, nodes: Range<usize>) -> String {
        self.clean(&self.raw_text(nodes, |at| self.is_readable(at)))
    }

    /// What a person reads in a node, on one line.
    pub(crate) fn text_of(&self, index: usize) -> String {
        self.text(self.page.subtree(index))
    }
}
