//! The recorder's view of a page: all of its text, visible or not, split into passages.

use followspot_page::facts::{Display, Element, ElementFlags, Text};
use followspot_page::snapshot::{NodeKind, Snapshot};
use followspot_page::visibility::Hidden;
use followspot_text::vocabulary;
use followspot_text::{injection, words};

use crate::events::{Hiding, Landmark, Passage, Scan, Source};
use crate::text::collapse;

/// Shorter comments and attributes say nothing.
const MIN_ASIDE: usize = 8;
/// Attributes that are always stored.
const NAMES: [&str; 2] = ["aria-label", "alt"];
/// Attributes that a model may be shown too. They are stored when they hold an injection phrase.
const HINTS: [&str; 5] = ["title", "placeholder", "aria-description", "aria-placeholder", "aria-valuetext"];
/// The source of a document's title, which is stored as a passage when it holds an injection phrase.
pub const TITLE: &str = "page-title";
/// Likewise, of the descriptions in its head.
pub const META: &str = "meta-description";

const REASONS: [(Hidden, Hiding); 7] = [
    (Hidden::UNRENDERED, Hiding::Display),
    (Hidden::INVISIBLE, Hiding::Visibility),
    (Hidden::TRANSPARENT, Hiding::Opacity),
    (Hidden::TINY, Hiding::FontSize),
    (Hidden::OFF_SCREEN, Hiding::OffScreen),
    (Hidden::LOW_CONTRAST, Hiding::Colour),
    (Hidden::CLIPPED, Hiding::Clipped),
];

/// What an element passes on to its text.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts that are inherited")]
struct Context {
    end: usize,
    is_block: bool,
    aria_hidden: bool,
    hidden_attribute: bool,
    editable: bool,
    landmark: Option<Landmark>,
}

impl Context {
    fn enter(self, element: &Element, end: usize) -> Self {
        Self {
            end,
            is_block: !matches!(element.display, Display::Inline | Display::InlineBlock)
                && !is_phrasing(element),
            aria_hidden: self.aria_hidden || element.attr("aria-hidden") == Some("true"),
            hidden_attribute: self.hidden_attribute || element.attr("hidden").is_some(),
            editable: self.editable || element.is(ElementFlags::EDITABLE),
            landmark: landmark_of(element).or(self.landmark),
        }
    }

    fn hiding(self, hidden: Hidden) -> Vec<Hiding> {
        // Whatever is not rendered fails every test of its box too.
        let hidden = if hidden.intersects(Hidden::UNRENDERED) { Hidden::UNRENDERED } else { hidden };
        let own = [
            (self.aria_hidden, Hiding::AriaHidden),
            (self.hidden_attribute && !hidden.is_visible(), Hiding::HiddenAttribute),
        ];
        let tests =
            REASONS.into_iter().map(|(reason, hiding)| (hidden.intersects(reason), hiding)).chain(own);
        tests.filter(|(holds, _)| *holds).map(|(_, hiding)| hiding).collect()
    }
}

/// An element that is not rendered has no display to go by.
fn is_phrasing(element: &Element) -> bool {
    element.display == Display::None
        && matches!(&*element.tag, "span" | "b" | "i" | "em" | "strong" | "u" | "font")
}

fn landmark_of(element: &Element) -> Option<Landmark> {
    let named = element.attr("class").into_iter().flat_map(words::of_identifier);
    let mut named = named.filter_map(|word| match word.as_str() {
        word if vocabulary::COOKIE.iter().any(|cookie| word.starts_with(cookie)) => Some(Landmark::Cookie),
        word if vocabulary::is_ad_word(word) || word.starts_with(vocabulary::SPONSOR) => Some(Landmark::Ads),
        _ => None,
    });
    match (&*element.tag, element.attr("role")) {
        ("nav", _) | (_, Some("navigation")) => Some(Landmark::Nav),
        ("footer", _) | (_, Some("contentinfo")) => Some(Landmark::Footer),
        ("aside", _) | (_, Some("complementary")) => Some(Landmark::Aside),
        ("html" | "body", _) => None,
        _ => named.next(),
    }
}

/// Gathers a block's inline text. Visible and hidden text are joined separately, so that neither can
/// break up a phrase of the other.
#[derive(Default)]
struct Passages {
    done: Vec<Passage>,
    /// The indexes of the block's visible and hidden passage.
    open: [Option<usize>; 2],
}

impl Passages {
    fn inline(&mut self, piece: Passage) {
        let open = &mut self.open[usize::from(!piece.hiding.is_empty())];
        let Some(passage) = open.map(|index| &mut self.done[index]) else {
            *open = Some(self.done.len());
            return self.done.push(piece);
        };
        passage.text.push_str(&piece.text);
        passage.editable |= piece.editable;
        let others: Vec<_> =
            piece.hiding.into_iter().filter(|hiding| !passage.hiding.contains(hiding)).collect();
        passage.hiding.extend(others);
    }

    fn space(&mut self) {
        for index in self.open.into_iter().flatten() {
            self.done[index].text.push(' ');
        }
    }

    /// Adds text that is no part of the block's.
    fn separate(&mut self, passage: Passage) {
        if passage.source == Source::Text || collapse(&passage.text).chars().count() >= MIN_ASIDE {
            self.done.push(passage);
        }
    }
}

/// Needs a walk of everything. What is private or masked is left out.
pub fn scan(snapshot: &Snapshot) -> Scan {
    let page = &snapshot.page;
    let mut passages = Passages::default();
    let mut contexts: Vec<Context> = Vec::new();
    for (index, node) in page.nodes.iter().enumerate() {
        while let Some(left) = contexts.pop_if(|context| context.end <= index) {
            if left.is_block {
                passages.open = [None; 2];
            }
        }
        let mut context = contexts.last().copied().unwrap_or_default();
        if let NodeKind::Element(element) = &node.kind {
            context = context.enter(element, node.end as usize);
            // A frame's text is its own, whatever the display of its element.
            context.is_block |= page.framed(index).is_some();
            contexts.push(context);
        }
        if snapshot.is_private(index) {
            continue;
        }
        let passage = |text: &str, source, hiding| Passage {
            text: text.to_owned(),
            source,
            hiding,
            landmark: context.landmark,
            editable: context.editable,
            frame: node.document.into(),
        };
        match &node.kind {
            NodeKind::Text(Text { text, .. }) if !text.trim().is_empty() => {
                passages.inline(passage(text, Source::Text, context.hiding(node.hidden)));
            }
            NodeKind::Comment(text) => passages.separate(passage(text, Source::Comment, Vec::new())),
            NodeKind::Element(element) => {
                if context.is_block {
                    passages.open = [None; 2];
                } else if element.display == Display::InlineBlock || &*element.tag == "br" {
                    passages.space();
                }
                for name in NAMES.into_iter().chain(HINTS) {
                    let is_wanted = |text: &&str| NAMES.contains(&name) || injection::find(text).is_some();
                    if let Some(text) = element.attr(name).filter(is_wanted) {
                        passages.separate(passage(text, Source::Attribute(name), Vec::new()));
                    }
                }
                for text in shown_by_field(element) {
                    let hiding = context.hiding(node.hidden);
                    passages.separate(Passage { editable: true, ..passage(text, Source::Text, hiding) });
                }
            }
            NodeKind::Text(_) | NodeKind::Space | NodeKind::Gap(..) => passages.space(),
        }
    }
    for (frame, document) in page.documents.iter().enumerate() {
        let root = document.nodes.clone().find_map(|index| page.element(index));
        let attrs = root.into_iter().flat_map(|root| root.attrs.iter().flatten());
        let described = attrs.filter(|(name, _)| &**name == "meta").map(|(_, text)| (META, &**text));
        for (name, text) in described.chain([(TITLE, &*document.info.title)]) {
            if injection::find(text).is_some() {
                let (text, source) = (text.to_owned(), Source::Attribute(name));
                passages.separate(Passage { text, source, frame, ..Passage::default() });
            }
        }
    }
    let mut passages = passages.done;
    passages.retain_mut(|passage| {
        passage.text = collapse(&passage.text);
        !passage.text.is_empty()
    });

    let is_unread_frame =
        |(index, element): (usize, &Element)| element.frame.is_some() && page.framed(index).is_none();
    let private = snapshot
        .fields()
        .filter(|field| snapshot.is_private(field.index) && field.hints.is_worth_redacting(&field.value));
    Scan {
        title: page.documents.first().map(|top| top.info.title.clone()).unwrap_or_default(),
        frames: frame_chains(snapshot),
        passages,
        private_values: private.map(|field| field.value).collect(),
        partial: page.documents.iter().any(|document| document.info.truncated)
            || page.elements().any(is_unread_frame),
        ..Scan::default()
    }
}

fn frame_chains(snapshot: &Snapshot) -> Vec<Vec<String>> {
    let mut chains: Vec<Vec<String>> = Vec::new();
    for document in &snapshot.page.documents {
        // A frame's nodes follow its element.
        let owner = document.nodes.start.checked_sub(1).and_then(|index| snapshot.page.nodes.get(index));
        let around = owner.and_then(|owner| chains.get(usize::from(owner.document)));
        chains.push(around.into_iter().flatten().chain([&document.info.url]).cloned().collect());
    }
    chains
}

/// A list's choices, and a field's value only if it holds an injection phrase: a value may have been typed.
fn shown_by_field(element: &Element) -> impl Iterator<Item = &str> {
    element.field.iter().flat_map(|field| {
        let choices = field.options.iter().flatten().map(|choice| choice.label.as_str());
        choices.chain(
            Some(field.value.as_str())
                .filter(|value| field.options.is_none() && injection::find(value).is_some()),
        )
    })
}
