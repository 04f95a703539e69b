//! The compact form in which a walk's facts are sent over CDP.
//!
//! The browser re-encodes every character twice on the way, so what nodes have in common is sent
//! once, and their numbers as short integers. `injected/snapshot/packing.ts` writes it.

use serde::Deserialize;
use ts_rs::TS;

use super::{DocumentInfo, Element, Facts, Rect, Text, TextStyle};

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "facts.ts")]
pub struct PackedFacts {
    info: DocumentInfo,
    /// The tree, one character a step: `(` opens the next element and `)` closes it, `t` is the
    /// next text and `c` the same as a comment, a space is collapsible white space, and `^`, `v`
    /// and `?` stand for something skipped above, below or anywhere.
    order: String,
    /// The distinct elements. One that has only a tag, a display and marks may serve many rows.
    elements: Vec<Element>,
    /// A row for each element. A row starts with 4 times an index, plus 2 if it has an id and 1 if it
    /// has a box; those follow. An id and a box's top are counted from the last ones.
    element_rows: Vec<i32>,
    texts: Vec<String>,
    /// A row for each text, whose index is into `text_styles`.
    text_rows: Vec<i32>,
    text_styles: Vec<TextStyle>,
    /// The id of the first node of each gap, or 0.
    gaps: Vec<u32>,
}

/// Each row's index, id and box. It ends at the first incomplete row.
fn rows(numbers: Vec<i32>) -> impl Iterator<Item = (u32, Option<u32>, Option<Rect>)> {
    let (mut numbers, mut last_id, mut last_top) = (numbers.into_iter(), 0_u32, 0_i32);
    std::iter::from_fn(move || {
        let head = numbers.next()?.cast_unsigned();
        let (mut id, mut rect) = (None, None);
        if head & 2 != 0 {
            last_id = last_id.wrapping_add_signed(numbers.next()?);
            id = Some(last_id);
        }
        if head & 1 != 0 {
            let left = numbers.next()?;
            last_top = last_top.wrapping_add(numbers.next()?);
            #[expect(clippy::cast_precision_loss, reason = "exact for any place that a page can scroll to")]
            let sides = [left, last_top, numbers.next()?, numbers.next()?].map(|number| number as f32);
            rect = Some(Rect(sides[0], sides[1], sides[2], sides[3]));
        }
        Some((head >> 2, id, rect))
    })
}

/// Only an element that is cheap to copy may be shared, so a small message cannot expand to fill memory.
fn is_shared(element: &Element) -> bool {
    matches!(
        element,
        Element { attrs: None, box_style: None, field: None, name_sources: None, frame: None, .. }
    ) && element.href.as_deref().is_none_or(str::is_empty)
}

impl From<PackedFacts> for Facts {
    fn from(packed: PackedFacts) -> Self {
        let PackedFacts {
            info,
            order,
            elements: mut distinct,
            element_rows,
            texts,
            text_rows,
            text_styles,
            gaps,
        } = packed;
        let elements = rows(element_rows).map_while(|(index, id, rect)| {
            let known = distinct.get_mut(index as usize)?;
            let element = if is_shared(known) { known.clone() } else { std::mem::take(known) };
            Some(Box::new(Element { id: id.or(element.id), rect: rect.or(element.rect), ..element }))
        });
        let texts = texts.into_iter().zip(rows(text_rows));
        Self {
            info,
            order,
            elements: elements.collect(),
            texts: texts
                .map(|(text, (style, id, rect))| Text { text, rect, style, id: id.unwrap_or(0) })
                .collect(),
            text_styles,
            gaps,
        }
    }
}

impl std::str::FromStr for Facts {
    type Err = serde_json::Error;

    fn from_str(json: &str) -> Result<Self, Self::Err> {
        serde_json::from_str(json)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_plain_elements_and_count_from_each_other() {
        let json = r#"{
            "elements": [{ "tag": "a", "display": "inline" }, { "tag": "b", "display": "block", "attrs": [], "id": 9 }],
            "elementRows": [3, 7, 1, 100, 2, 3,  4,  3, -2, 4, -30, 5, 6,  4,  1, 0],
            "texts": ["x", "y"], "textRows": [8]
        }"#;
        let facts: Facts = json.parse().unwrap();
        let elements: Vec<_> = facts.elements.iter().map(|at| (&*at.tag, at.id, at.rect)).collect();
        let (first, second) = (Rect(1.0, 100.0, 2.0, 3.0), Rect(4.0, 70.0, 5.0, 6.0));
        assert_eq!(
            elements,
            [
                ("a", Some(7), Some(first)),
                ("b", Some(9), None),
                ("a", Some(5), Some(second)),
                ("", None, None)
            ]
        );
        assert!(matches!(&facts.texts[..], [Text { text, rect: None, style: 2, id: 0 }] if text == "x"));
    }
}
