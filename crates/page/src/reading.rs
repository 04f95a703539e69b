//! A page as a model may see it: its controls, what is private, and what a modal blocks.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use followspot_redact::{Literals, is_card_number};
use followspot_text::unicode;
use url::Url;

use crate::facts::{Display, Element, Field, Marks, Text};
use crate::model::{Kind, Page, Target};
use crate::privacy::FieldHints;
use crate::roles::{self, Tally};
use crate::sight;

/// How many controls the page script tests for a cover.
const HIT_TESTS: usize = 20;

/// A field, with what decides whether its value is private.
#[derive(Debug)]
pub struct FieldValue {
    pub index: usize,
    pub hints: FieldHints,
    pub value: String,
}

pub struct Reading {
    pub page: Page,
    pub(crate) tallies: Vec<Tally>,
    /// Nodes whose text or value is withheld as private or masked.
    pub(crate) private: Vec<bool>,
    /// Nodes that a modal blocks; empty when there is none.
    behind: Vec<bool>,
    secrets: Arc<Literals>,
    by_target: OnceLock<HashMap<Target, usize>>,
    /// A view met text that it left out as invisible, or a name that read as an order.
    withheld: AtomicBool,
}

impl Reading {
    /// Masked elements and the fields that the standard rule calls private are withheld from the start.
    pub fn new(page: Page) -> Self {
        let tallies = roles::tally(&page);
        let mut reading = Self {
            private: vec![false; page.nodes.len()],
            behind: blocked(&page, &tallies),
            page,
            tallies,
            secrets: Arc::default(),
            by_target: OnceLock::new(),
            withheld: AtomicBool::new(false),
        };
        let masked =
            reading.page.elements().filter(|(_, element)| element.is(Marks::MASKED)).map(|(index, _)| index);
        let private = reading
            .fields()
            .filter(|field| field.hints.is_private() || is_card_number(&field.value))
            .map(|field| field.index);
        for index in masked.chain(private).collect::<Vec<_>>() {
            reading.conceal(index);
        }
        reading
    }

    /// Withholds a field's value, or an element's text, from every view.
    pub fn conceal(&mut self, index: usize) {
        if !self.private[index] {
            let subtree = self.page.subtree(index);
            self.private[subtree].fill(true);
        }
    }

    /// Strikes these values from every view.
    pub fn strike(&mut self, secrets: Arc<Literals>) {
        self.secrets = secrets;
    }

    pub fn is_private(&self, index: usize) -> bool {
        self.private[index]
    }

    pub fn is_blocked(&self, index: usize) -> bool {
        self.behind.get(index).is_some_and(|behind| *behind)
    }

    pub fn role(&self, index: usize) -> Option<&'static str> {
        self.tallies[index].role
    }

    /// Whether a person can see the node or something in it.
    pub fn is_shown(&self, index: usize) -> bool {
        self.role(index).is_some() || self.tallies[index].shows || self.page.nodes[index].hidden.is_visible()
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
                |at: &usize| self.page.element(*at).is_some_and(|element| element.is(Marks::FOCUSED));
            let focused = document.nodes.clone().filter(has_focus).find(|&at| own(at))?;
            match self.page.framed(focused) {
                Some(inner) => document = inner,
                None => return Some(focused),
            }
        }
    }

    /// The controls in a stretch of the page.
    pub fn controls(&self, nodes: Range<usize>) -> impl Iterator<Item = (usize, &'static str)> {
        nodes.filter_map(|index| Some((index, self.role(index)?)))
    }

    pub fn index_of(&self, target: Target) -> Option<usize> {
        let build = || {
            let nodes =
                (0..self.page.nodes.len()).filter(|&at| !matches!(self.page.nodes[at].kind, Kind::Gap(..)));
            // An element comes before a generated text that shares its id, and wins.
            nodes.rev().filter_map(|at| Some((self.page.target(at)?, at))).collect()
        };
        self.by_target.get_or_init(build).get(&target).copied()
    }

    /// Every field that takes text or a choice.
    pub fn fields(&self) -> impl Iterator<Item = FieldValue> {
        self.page.elements().filter_map(|(index, _)| self.field(index))
    }

    pub fn field(&self, index: usize) -> Option<FieldValue> {
        let element = self.page.element(index)?;
        let (input_type, value) = match &element.field {
            Some(field)
                if matches!(&*field.kind, "button" | "submit" | "reset" | "image" | "checkbox" | "radio") =>
            {
                return None;
            }
            Some(field) if field.password.is_some() => ("password", field.value.clone()),
            Some(field) => (&*field.kind, field.value.clone()),
            None if element.is(Marks::EDITABLE) => {
                (&*element.tag, self.raw_text(self.page.subtree(index), |_| true))
            }
            None => return None,
        };
        let labels = element.naming.iter().flat_map(|naming| naming.labels.iter().flatten());
        let mut name = labels.map(|(_, text)| text.trim()).collect::<Vec<_>>().join(" ");
        if name.is_empty() {
            name = element.attr("aria-label").map_or_else(|| self.caption(index), str::to_owned);
        }
        let host = Url::parse(&self.page.document_of(index).view.url).ok();
        let hints = FieldHints {
            role: self.role(index).unwrap_or("textbox").to_owned(),
            name,
            input_type: input_type.to_owned(),
            autocomplete: element.attr("autocomplete").unwrap_or_default().to_owned(),
            attributes: (["name", "id", "aria-label", "placeholder"].into_iter())
                .filter_map(|name| Some(element.attr(name)?.to_owned()))
                .collect(),
            host: host.as_ref().and_then(Url::host_str).unwrap_or_default().to_owned(),
        };
        Some(FieldValue { index, hints, value })
    }

    /// The short text just before a field, which is its label to a person though not in the markup.
    pub(crate) fn caption(&self, index: usize) -> String {
        let before = (index.saturating_sub(8)..index).rev().take_while(|&at| self.role(at).is_none());
        let mut texts = before.filter_map(|at| match &self.page.nodes[at].kind {
            Kind::Text(Text(text, ..)) if self.tallies[at].shows && !self.private[at] => Some(text.trim()),
            _ => None,
        });
        texts.next().filter(|text| text.chars().count() <= 40).unwrap_or_default().to_owned()
    }

    /// Whether a field's value is drawn so that it can be read.
    pub(crate) fn value_shows(&self, index: usize, field: &Field) -> bool {
        self.page.ink_of(index, field.ink).is_none_or(|ink| sight::value_shows(&self.page, index, ink))
    }

    /// Page text on one line, with nothing invisible and no secret in it.
    pub fn clean(&self, text: &str) -> String {
        self.withhold(unicode::visible(text).1);
        self.struck(&unicode::one_line(text))
    }

    pub(crate) fn withhold(&self, something: bool) {
        self.withheld.fetch_or(something, Ordering::Relaxed);
    }

    pub(crate) fn has_withheld(&self) -> bool {
        self.withheld.load(Ordering::Relaxed)
    }

    pub(crate) fn struck(&self, text: &str) -> String {
        self.secrets.strike(text).into_owned()
    }

    pub(crate) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// The texts that `wanted` picks in a stretch of the page, with spaces where boxes part them.
    pub(crate) fn raw_text(&self, nodes: Range<usize>, wanted: impl Fn(usize) -> bool) -> String {
        let mut joined = String::new();
        let mut ends = Vec::new();
        for index in nodes {
            if ends.pop_if(|end| *end <= index).is_some() {
                ends.retain(|end| *end > index);
                joined.push(' ');
            }
            match &self.page.nodes[index].kind {
                Kind::Text(Text(text, ..)) if wanted(index) => joined.push_str(text),
                Kind::Element(element) if element.display != Display::Inline || &*element.tag == "br" => {
                    joined.push(' ');
                    ends.push(self.page.subtree(index).end);
                }
                Kind::Space | Kind::Gap(..) => joined.push(' '),
                _ => {}
            }
        }
        joined
    }

    /// What a person reads in a stretch of the page, on one line.
    pub fn text(&self, nodes: Range<usize>) -> String {
        self.clean(&self.raw_text(nodes, |at| self.page.nodes[at].hidden.is_visible() && !self.private[at]))
    }

    /// What a capture must paint over: private values, and texts and values that hold a secret.
    pub fn to_mask(&self) -> Vec<Target> {
        let holds_secret = |text: &str| self.has_secrets() && self.secrets.strike(text) != text;
        let shown = |field: &FieldValue| {
            let dotted =
                self.page.element(field.index).and_then(|element| element.attr("type")) == Some("password");
            !dotted
                && !field.value.trim().is_empty()
                && (self.private[field.index] || holds_secret(&field.value))
        };
        let mut nodes: Vec<_> = self.fields().filter(shown).map(|field| field.index).collect();
        for (index, element) in self.page.elements().filter(|_| self.has_secrets()) {
            let subtree = self.page.subtree(index);
            let mut texts = subtree.clone().filter(|&at| matches!(self.page.nodes[at].kind, Kind::Text(_)));
            // The innermost block catches a secret that is spread over several texts.
            if is_block(element)
                && !subtree.clone().skip(1).any(|at| self.page.element(at).is_some_and(is_block))
            {
                let whole = holds_secret(&self.raw_text(subtree, |_| true));
                let single = |at: usize| holds_secret(&self.raw_text(at..at + 1, |_| true));
                if whole && !texts.clone().any(single) {
                    nodes.extend(&mut texts);
                }
            }
        }
        nodes.extend((0..self.page.nodes.len()).filter(
            |&at| matches!(&self.page.nodes[at].kind, Kind::Text(Text(text, ..)) if holds_secret(text)),
        ));
        nodes.into_iter().filter_map(|index| self.page.target(index)).collect()
    }
}

fn is_block(element: &Element) -> bool {
    !matches!(element.display, Display::Inline | Display::Chip)
}

/// Marks what lies under a modal dialog, or under an overlay that takes every click.
fn blocked(page: &Page, tallies: &[Tally]) -> Vec<bool> {
    let mut behind = Vec::new();
    for (number, document) in page.documents.iter().enumerate() {
        let own = || {
            let nodes =
                document.nodes.clone().filter(move |&at| usize::from(page.nodes[at].document) == number);
            nodes.filter_map(|at| Some((at, page.element(at)?)))
        };
        let front: Vec<_> =
            own().filter(|(_, element)| element.is(Marks(Marks::ON_TOP.0 | Marks::MODAL.0))).collect();
        if front.is_empty() {
            continue;
        }
        let in_front = |index: usize| front.iter().any(|(at, _)| page.subtree(*at).contains(&index));
        let outside = own()
            .filter(|(at, _)| tallies[*at].role.is_some() && page.nodes[*at].on_screen() && !in_front(*at));
        let tested: Vec<_> =
            outside.take(HIT_TESTS / 2).map(|(_, element)| element.is(Marks::COVERED)).collect();
        let veiled = tested.iter().filter(|covered| **covered).count() * 5 > tested.len() * 4;
        if veiled || front.iter().any(|(_, element)| element.is(Marks::MODAL)) {
            behind.resize(page.nodes.len(), false);
            for index in document.nodes.clone() {
                behind[index] |= !in_front(index);
            }
        }
    }
    behind
}
