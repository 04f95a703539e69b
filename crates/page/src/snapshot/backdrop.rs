//! Visibility checks that need the whole tree, because they depend on what is drawn behind a text.

use super::{NodeKind, Page};
use crate::facts::{Rect, Text, TextStyle};
use crate::visibility::{Color, Hidden, ParsedTextStyle, painted, shows};

/// Bounds the search for a backdrop on a page that has many of both texts and pictures.
const MAX_RESCUE_STEPS: usize = 5_000_000;

/// Whether a form control's value is drawn so that it can be read.
pub(crate) fn value_shows(page: &Page, index: usize, text_style: &TextStyle) -> bool {
    let style = ParsedTextStyle::new(text_style);
    let lineage: Vec<_> = std::iter::once(index).chain(page.ancestors(index)).collect();
    let paints = lineage.iter().rev().filter_map(|&at| page.element(at)?.box_style.as_deref());
    let canvas = Color::parse(&page.document_of(index).info.canvas).map(|canvas| [canvas; 2]);
    style.hidden.is_visible() && shows(&style, paints.fold(canvas, painted), 1.0)
}

/// Clears the verdict on text that blends with its ancestors, but lies on something else: white
/// letters over a photograph that is their sibling.
pub(crate) fn rescue(page: &mut Page) {
    let suspects: Vec<_> =
        (0..page.nodes.len()).filter(|&at| page.nodes[at].hidden == Hidden::LOW_CONTRAST).collect();
    if suspects.is_empty() {
        return;
    }
    let backdrops: Vec<_> = (page.elements())
        .filter(|(index, _)| page.nodes[*index].hidden.is_visible())
        .filter_map(|(index, element)| {
            let picture =
                matches!(&*element.tag, "img" | "video" | "canvas" | "image" | "iframe" | "object" | "embed");
            let box_style = element
                .box_style
                .as_deref()
                .filter(|box_style| box_style.background.is_some() || box_style.image.is_some());
            let behind = if picture { None } else { painted(Some([Color::WHITE; 2]), box_style?) };
            Some((index, element.rect?, behind))
        })
        .collect();
    for suspect in suspects.into_iter().take(MAX_RESCUE_STEPS / backdrops.len().max(1)) {
        let NodeKind::Text(Text { rect: Some(rect), style: text_style, .. }) = page.nodes[suspect].kind
        else {
            continue;
        };
        let Some(style) = page.text_style(suspect, text_style).map(ParsedTextStyle::new) else { continue };
        let under = |at: Rect| at.intersect(rect).area() >= rect.area() / 2.0;
        // What lies outside the nearest opaque ancestor is behind that, not behind the text.
        let opaque = page.ancestors(suspect).find(|&at| {
            let Some(element) = page.element(at) else { return false };
            let color = element
                .box_style
                .as_ref()
                .and_then(|box_style| Color::parse(box_style.background.as_deref()?));
            color.is_some_and(|color| color.alpha > 0.95) && element.rect.is_some_and(under)
        });
        let within = opaque.map_or(page.document_of(suspect).nodes.clone(), |at| page.subtree(at));
        let lies_on = |&(index, at, behind): &(usize, Rect, Option<[Color; 2]>)| {
            within.contains(&index)
                && under(at)
                && page.nodes[index].document == page.nodes[suspect].document
                && !page.subtree(index).contains(&suspect)
                && shows(&style, behind, 1.0)
        };
        if backdrops.iter().any(lies_on) {
            page.nodes[suspect].hidden = Hidden::VISIBLE;
        }
    }
}
