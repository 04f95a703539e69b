//! Queries by which an action checks its own effect.

use followspot_text::unicode;

use super::changes::MAX_LINE_CHARS;
use super::outline::{Detail, Outliner};
use crate::facts::{Element, Rect};
use crate::input::Point;
use crate::model_text::{shorten, strip};
use crate::refs::Refs;
use crate::snapshot::{Control, ControlValue, Snapshot, is_option};

/// A widget shows its choice within an ancestor that holds no more text than this.
const MAX_WIDGET_BYTES: u32 = 400;
const MAX_WIDGET_LEVELS: usize = 4;

/// If the title or the visible text holds `wanted`: a line break and the line that it is in, as model text.
pub fn find_text(snapshot: &Snapshot, refs: &mut Refs, wanted: &str) -> Option<String> {
    let page = &snapshot.page;
    let in_field = |(index, _): (usize, &str)| {
        page.element(index).is_some_and(|element| element.field.is_some()) && {
            let Control { role, name, value, .. } = Control::new(snapshot, index);
            matches!(value, ControlValue::Shown(value) if value.contains(wanted))
                || (role == "button" && name.text.contains(wanted))
        }
    };
    let found = page.documents.first().is_some_and(|top| snapshot.clean(&top.info.title).contains(wanted))
        || snapshot.text(page.all()).contains(wanted)
        || snapshot.controls(page.all()).any(in_field);
    found.then(|| {
        let lines = Outliner::new(snapshot, refs, Detail::All).run(page.all(), None);
        let line = lines.into_iter().find(|line| strip(&line.text).contains(wanted));
        line.map(|line| format!("\n{}", shorten(&line.text, MAX_LINE_CHARS))).unwrap_or_default()
    })
}

/// The texts and values that a select widget shows outside its options, in lower case. With no `widget`, as
/// when the page has replaced it, those of the whole snapshot.
pub fn widget_texts(snapshot: &Snapshot, widget: Option<usize>) -> Vec<String> {
    let page = &snapshot.page;
    let is_option = |at: usize| snapshot.role(at).is_some_and(is_option);
    let shown = |at: usize| page.is_visible(at) && !page.ancestors(at).any(is_option);
    let is_widget = |&at: &usize| {
        let controls = snapshot.controls(page.subtree(at));
        let lists = controls.filter(|(_, role)| matches!(*role, "combobox" | "select" | "textbox"));
        !matches!(page.tag(at), "body" | "form" | "main")
            && lists.count() <= 1
            && snapshot.stats[at].free_bytes <= MAX_WIDGET_BYTES
    };
    let around = widget.map_or(page.all(), |widget| {
        let levels = page.ancestors(widget).take(MAX_WIDGET_LEVELS);
        page.subtree(levels.take_while(is_widget).last().unwrap_or(widget))
    });
    let mut texts: Vec<_> = around.clone().map(|at| snapshot.raw_text(at..at + 1, shown)).collect();
    texts.extend(widget.map(|widget| snapshot.raw_text(snapshot.page.subtree(widget), shown)));
    // Text that was typed to filter a list is not a choice until the list has closed.
    let input = widget.and_then(|widget| snapshot.page.element(widget));
    if input.is_none_or(|input| !input.is_true("aria-expanded") || input.attr("readonly").is_some()) {
        texts.extend(around.filter_map(|at| snapshot.field(at)).map(|field| field.value));
    }
    texts.iter().map(|text| unicode::one_line(text).to_lowercase()).filter(|text| !text.is_empty()).collect()
}

/// Whether the widget shows this label as its choice. A text that it showed `before` must be the
/// label exactly, or "New York" would pass for "York".
pub fn widget_shows(snapshot: &Snapshot, widget: Option<usize>, label: &str, before: &[String]) -> bool {
    let label = unicode::one_line(label).to_lowercase();
    widget_texts(snapshot, widget).iter().any(|shown| {
        // An option may show more than its widget does: a description, a flag, a count.
        let near = shown.contains(&label) || (shown.len() > 2 && label.starts_with(shown));
        *shown == label || shown.split(", ").any(|part| part == label) || (near && !before.contains(shown))
    })
}

/// The first line of a node that has words. It names an option that has a description below.
pub fn first_line(snapshot: &Snapshot, index: usize) -> String {
    let (page, nodes) = (&snapshot.page, snapshot.page.subtree(index));
    let blocks =
        nodes.clone().filter(|&at| page.tag(at) == "br" || page.element(at).is_some_and(Element::is_block));
    let mut breaks: Vec<_> =
        blocks.flat_map(|at| [at, page.subtree(at).end]).chain([index, nodes.end]).collect();
    breaks.sort_unstable();
    let mut lines = breaks.windows(2).map(|pair| snapshot.text(pair[0]..pair[1]));
    lines.find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default()
}

/// The text that the page reports as selected, if it is in the focused field and may be read there.
pub fn selected_text(snapshot: &Snapshot, text: &str) -> Option<String> {
    let index =
        snapshot.focused().filter(|&index| !snapshot.page.subtree(index).any(|at| snapshot.private[at]))?;
    let (whole, text) = (snapshot.field(index)?.value, unicode::one_line(text));
    let readable = match Control::new(snapshot, index).value {
        ControlValue::Shown(_) => snapshot.clean(&whole),
        _ => snapshot.text_of(index),
    };
    (!text.is_empty() && snapshot.redacted(&whole) == whole && readable.contains(&text)).then_some(text)
}

/// The smallest control of the top document whose box holds the point.
pub fn control_at(snapshot: &Snapshot, point: Point) -> Option<usize> {
    #[expect(clippy::cast_possible_truncation, reason = "a point of the viewport")]
    let dot = Rect(point.x as f32, point.y as f32, 0.5, 0.5);
    let controls = snapshot.controls(snapshot.page.all());
    let boxes = controls.filter_map(|(index, _)| Some((index, snapshot.page.element(index)?.rect?)));
    let under = boxes.filter(|(index, rect)| {
        snapshot.page.nodes[*index].document == 0 && !snapshot.is_blocked(*index) && rect.overlaps(dot)
    });
    under.min_by(|(_, a), (_, b)| a.area().total_cmp(&b.area())).map(|(index, _)| index)
}
