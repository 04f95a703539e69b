//! Visibility checks that need the whole tree, because they depend on what is drawn behind a text.

use super::{NodeKind, Page};
use crate::facts::{Element, Rect, Text, TextStyle};
use crate::visibility::{Backdrop, Color, Hidden, ParsedTextStyle, has_contrast, paint_over};

/// Bounds the search for a backdrop on a page that has many of both texts and pictures.
const MAX_COMPARISONS: usize = 5_000_000;

/// Whether a form control's value is drawn so that it can be read.
pub(crate) fn is_value_legible(page: &Page, index: usize, text_style: &TextStyle) -> bool {
    let style = ParsedTextStyle::new(text_style);
    let lineage: Vec<_> = std::iter::once(index).chain(page.ancestors(index)).collect();
    let boxes = lineage.iter().rev().filter_map(|&at| page.element(at)?.box_style.as_deref());
    let canvas = Color::parse(&page.document_of(index).info.canvas).map(|canvas| [canvas; 2]);
    style.hidden.is_visible() && has_contrast(&style, boxes.fold(canvas, paint_over), 1.0)
}

/// What an element offers as a backdrop to text that is drawn over it, if it draws anything.
fn backdrop_of(element: &Element) -> Option<Backdrop> {
    if matches!(&*element.tag, "img" | "video" | "canvas" | "image" | "iframe" | "object" | "embed") {
        return Some(None);
    }
    let style = element.box_style.as_deref()?;
    (style.background.is_some() || style.image.is_some()).then(|| paint_over(Some([Color::WHITE; 2]), style))
}

/// Marks text as visible if it has no contrast with its ancestors but is drawn over something else, such as
/// white letters over a photograph that is their sibling.
pub(crate) fn recheck_contrast(page: &mut Page) {
    let candidates: Vec<_> = page.all().filter(|&at| page.nodes[at].hidden == Hidden::LOW_CONTRAST).collect();
    if candidates.is_empty() {
        return;
    }
    let backdrops: Vec<_> = (page.elements())
        .filter(|(index, _)| page.is_visible(*index))
        .filter_map(|(index, element)| Some((index, element.rect?, backdrop_of(element)?)))
        .collect();
    for text in candidates.into_iter().take(MAX_COMPARISONS / backdrops.len().max(1)) {
        let NodeKind::Text(Text { rect: Some(rect), style, .. }) = page.nodes[text].kind else {
            continue;
        };
        let Some(style) = page.text_style(text, style).map(ParsedTextStyle::new) else { continue };
        let under = |at: Rect| at.intersect(rect).area() >= rect.area() / 2.0;
        // What lies outside the nearest opaque ancestor is behind that, not behind the text.
        let opaque = page.ancestors(text).find(|&at| {
            let Some(element) = page.element(at) else { return false };
            element.background().and_then(Color::parse).is_some_and(Color::is_opaque)
                && element.rect.is_some_and(under)
        });
        let within = opaque.map_or(page.document_of(text).nodes.clone(), |at| page.subtree(at));
        let lies_on = |&(index, at, behind): &(usize, Rect, Backdrop)| {
            within.contains(&index)
                && under(at)
                && page.nodes[index].document == page.nodes[text].document
                && !page.subtree(index).contains(&text)
                && has_contrast(&style, behind, 1.0)
        };
        if backdrops.iter().any(lies_on) {
            page.nodes[text].hidden = Hidden::VISIBLE;
        }
    }
}
