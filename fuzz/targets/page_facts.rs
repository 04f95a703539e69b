//! What a walk reports is decoded, joined into a page, and shown in every view.
//!
//! Mutated JSON seldom decodes, so the bytes also choose the parts of facts that do.
#![no_main]

use std::collections::HashMap;

use followspot_page::facts::Facts;
use followspot_page::model_text::escape;
use followspot_page::refs::Refs;
use followspot_page::snapshot::{DocumentId, FrameFacts, Page, Snapshot};
use followspot_page::views::{self, Detail, Query, ReadOptions, ViewportOutline};
use libfuzzer_sys::arbitrary::Unstructured;
use serde_json::{Value, json};

const TAGS: &str = "div a button input select option textarea label img svg iframe table tr td th ul ol li pre code h1 h6 p br \
    nav main form dialog details summary fieldset legend span";
const ATTRIBUTES: &str = "role type aria-label aria-hidden aria-expanded aria-checked aria-level aria-modal alt title \
    placeholder autocomplete name colspan rowspan start tabindex open min max";
const WORDS: &str = "button listbox option combobox dialog grid heading checkbox radio password file date range cc-number \
    true 0 -1 2 99999999999 Save [e1] é 😀 \u{200d} \u{e0041} \u{202e} http://a.test/b?c";
const STYLES: &str = "rgb(0,0,0) rgb(255,255,255) rgba(0,0,0,0) oklch(1e30) url(a) linear-gradient(rgb(1,2,3),red) \
    opacity(0) blur(99px) inset(50%) circle(0px) polygon(0px) rect(0px,0px,0px,0px) ( )";
const NUMBERS: &[f32] = &[0.0, 10.0, 100.0, 700.0, 1.0, 0.01, -9999.0, 5000.0, 3e38, -3e38];

/// Once the bytes run out, every choice is the first.
struct Choices<'a>(Unstructured<'a>);

impl Choices<'_> {
    fn below(&mut self, limit: u32) -> u32 {
        self.0.int_in_range(0..=limit - 1).unwrap_or(0)
    }

    fn one_of(&mut self, words: &str) -> String {
        let words: Vec<_> = words.split(' ').collect();
        self.0.choose(&words).unwrap_or(&words[0]).to_string()
    }

    fn text(&mut self, words: &str) -> String {
        match self.below(8) {
            7 => self.0.arbitrary().unwrap_or_default(),
            6 => format!("{} \n", self.one_of(words)).repeat(self.below(200) as usize),
            _ => self.one_of(words),
        }
    }

    fn number(&mut self) -> f32 {
        *self.0.choose(NUMBERS).unwrap_or(&0.0)
    }

    fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    fn maybe(&mut self, make: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.flag() { make(self) } else { Value::Null }
    }

    fn some(&mut self, limit: u32, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.below(limit)).map(|_| make(self)).collect()
    }

    fn style(&mut self) -> Value {
        self.maybe(|c| c.text(STYLES).into())
    }

    fn rect(&mut self) -> Value {
        if self.flag() { (0..4).map(|_| self.number()).collect() } else { json!([0, 0, 1280, 720]) }
    }

    fn element(&mut self) -> Value {
        json!({
            "tag": self.one_of(TAGS),
            "display": self.one_of("block inline inlineBlock row cell none"),
            "id": self.maybe(|c| c.below(8).into()),
            "rect": self.maybe(Self::rect),
            "flags": self.maybe(|c| c.below(1 << 11).into()),
            "attrs": self.some(4, |c| json!([c.one_of(ATTRIBUTES), c.text(WORDS)])),
            "href": self.maybe(|c| c.text(WORDS).into()),
            "frame": self.maybe(|c| c.one_of("a b").into()),
            "boxStyle": self.maybe(|c| json!({
                "opacity": c.maybe(|c| c.number().into()), "background": c.style(), "image": c.style(),
                "filter": c.style(), "mask": c.style(), "clip": c.style(), "clipPath": c.style(),
                "backgroundClipText": c.flag(), "transformed": c.flag(), "backfaceHidden": c.flag(), "overflowClip": [c.flag(), c.flag()],
                "position": c.maybe(|c| c.one_of("relative absolute fixed").into()), "scrollArea": c.maybe(Self::rect),
            })),
            "field": self.maybe(|c| json!({
                "kind": c.one_of("text select textarea password checkbox radio file date range"),
                "value": c.text(WORDS), "textStyle": c.below(4), "checked": c.flag(), "invalid": c.style(),
                "options": c.maybe(|c| c.some(4, |c| json!({
                    "index": c.below(4), "label": c.text(WORDS), "value": "", "selected": c.flag(), "disabled": c.flag(),
                }))),
            })),
            "nameSources": self.maybe(|c| json!({
                "labels": c.some(3, |c| json!([c.below(8), c.text(WORDS)])), "hints": c.some(3, |c| c.text(WORDS).into()),
            })),
        })
    }

    /// A row of the packed form, with an index below `limit`.
    #[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
    fn row(&mut self, limit: u32, rows: &mut Vec<i32>) {
        let head = self.below(4 * limit).cast_signed() ^ 1;
        rows.push(head);
        rows.extend((head & 2 != 0).then(|| self.below(8).cast_signed() - 2));
        if head & 1 != 0 {
            rows.extend(if self.flag() { [(); 4].map(|()| self.number() as i32) } else { [0, 0, 300, 20] });
        }
    }

    /// The lists need not agree with `order`: each step may lack its entry.
    fn facts(&mut self) -> Facts {
        let info = json!({ "url": self.text(WORDS), "viewport": self.rect(), "scrollArea": self.rect(), "truncated": self.flag() });
        let text_styles = self.some(4, |c| json!({ "color": c.text(STYLES), "size": c.number(), "invisible": c.flag(), "pre": c.flag() }));
        let (mut order, mut elements, mut texts, mut gaps) = (String::new(), vec![], vec![], vec![]);
        let (mut element_rows, mut text_rows) = (vec![], vec![]);
        for _ in 0..self.below(64) {
            let step = self.one_of("( ) t c _ ^ v ? é").replace('_', " ");
            match step.as_str() {
                _ if self.below(32) == 31 => {}
                "(" if self.below(4) == 3 => self.row(8, &mut element_rows),
                "(" => {
                    element_rows.push(4 * i32::try_from(elements.len()).unwrap_or(0));
                    elements.push(self.element());
                }
                "t" | "c" => {
                    texts.push(self.text(WORDS));
                    self.row(4, &mut text_rows);
                }
                "^" | "v" | "?" => gaps.push(self.below(8)),
                _ => {}
            }
            order.push_str(&step);
        }
        let facts = json!({
            "info": info, "order": order, "elements": elements, "elementRows": element_rows,
            "texts": texts, "textRows": text_rows, "textStyles": text_styles, "gaps": gaps,
        });
        serde_json::from_str(&facts.to_string()).expect("the generator should follow the wire format")
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices(Unstructured::new(bytes));
    let max_chars = [usize::MAX, 2000, 300, 0][choices.below(4) as usize];
    let (query, root) = (Query::new(&choices.text(WORDS)), choices.below(16) as usize);
    let top = serde_json::from_slice(bytes).unwrap_or_else(|_| choices.facts());
    let frames = [("a", 1), ("b", 2)]
        .map(|(name, id)| (name.into(), FrameFacts { document: DocumentId(id), facts: choices.facts() }));
    let snapshot =
        Snapshot::new(Page::new(FrameFacts { document: DocumentId(0), facts: top }, HashMap::from(frames)));

    let refs = &mut Refs::default();
    let root = Some(root).filter(|root| snapshot.page.element(*root).is_some());
    for (detail, scope) in
        [(Detail::All, None), (Detail::Controls, None), (Detail::Text, None), (Detail::All, root)]
    {
        let scope = scope.map(|root| (root, 2));
        let options = ReadOptions { detail, max_chars, resume: None, scope, notes: vec![] };
        views::read(&snapshot, refs, &options);
    }
    escape(&views::find(&snapshot, &query).render(refs, &[]));
    views::scopes(&snapshot, refs, root);
    views::nodes_to_mask(&snapshot);
    snapshot.fields().count();
    let outline = ViewportOutline::new(&snapshot, refs, None);
    assert_eq!(outline.changes_since(&ViewportOutline::new(&snapshot, refs, None), refs), None);
});
