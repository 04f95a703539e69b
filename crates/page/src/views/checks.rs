//! Small questions that an action asks of a page, to check its own effect.

use followspot_text::unicode;

use super::outline::{Detail, Outliner};
use crate::facts::Rect;
use crate::input::Point;
use crate::model_text::{shorten, strip};
use crate::refs::Refs;
use crate::snapshot::{Control, ControlValue, Snapshot, is_option};

/// A widget shows its choice within an ancestor that holds no more text than this.
const MAX_WIDGET_BYTES: u32 = 400;
const MAX_WIDGET_LEVELS: usize = 4;

/// If the title or visible text holds `wanted`: the line that it is in, as a draft that starts with a line break.
pub fn find_text(snapshot: &Snapshot, refs: &mut Refs, wanted: &str) -> Option<String> {
    let all = 0..snapshot.page.nodes.len();
    let in_field = |(index, _): (usize, &str)| {
        let control = snapshot.page.element(index)?.field.as_ref().map(|_| Control::new(snapshot, index))?;
        Some(
            matches!(&control.value, ControlValue::Shown(value) if value.contains(wanted))
                || (control.role == "button" && control.name.text.contains(wanted)),
        )
    };
    let found =
        snapshot.page.documents.first().is_some_and(|top| snapshot.clean(&top.info.title).contains(wanted))
            || snapshot.text(all.clone()).contains(wanted)
            || snapshot.controls(all.clone()).filter_map(in_field).any(|holds| holds);
    found.then(|| {
        let lines = Outliner::new(snapshot, refs, Detail::All).run(all, None);
        let line = lines.into_iter().find(|line| strip(&line.text).contains(wanted));
        line.map(|line| format!("\n{}", shorten(&line.text, 700))).unwrap_or_default()
    })
}

/// The texts and values that a list's widget shows, its options aside, in lower case. For a
/// widget that has been replaced, all on screen count.
pub fn widget_texts(snapshot: &Snapshot, widget: Option<usize>) -> Vec<String> {
    let is_option = |at: usize| snapshot.role(at).is_some_and(is_option);
    let shown = |at: usize| {
        snapshot.page.nodes[at].hidden.is_visible() && !snapshot.page.ancestors(at).any(is_option)
    };
    let around = widget.map_or(0..snapshot.page.nodes.len(), |widget| {
        let lists = |at: usize| {
            snapshot
                .controls(snapshot.page.subtree(at))
                .filter(|(_, role)| matches!(*role, "combobox" | "select" | "textbox"))
                .count()
        };
        let is_widget = |at: &usize| {
            let is_page = snapshot
                .page
                .element(*at)
                .is_some_and(|element| matches!(&*element.tag, "body" | "form" | "main"));
            !is_page && lists(*at) <= 1 && (snapshot.tallies[*at].free_chars <= MAX_WIDGET_BYTES)
        };
        let levels = snapshot.page.ancestors(widget).take(MAX_WIDGET_LEVELS);
        snapshot.page.subtree(levels.take_while(is_widget).last().unwrap_or(widget))
    });
    let mut texts: Vec<_> = around.clone().map(|at| snapshot.raw_text(at..at + 1, shown)).collect();
    texts.extend(widget.map(|widget| snapshot.raw_text(snapshot.page.subtree(widget), shown)));
    // What was typed to filter a list is no choice until the list has closed.
    let input = widget.and_then(|widget| snapshot.page.element(widget));
    if input
        .is_none_or(|input| input.attr("aria-expanded") != Some("true") || input.attr("readonly").is_some())
    {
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

/// The text that the page reports as selected, if it is in the focused field and may be read there.
pub fn selected_text(snapshot: &Snapshot, text: &str) -> Option<String> {
    let index =
        snapshot.focused().filter(|&index| !snapshot.page.subtree(index).any(|at| snapshot.private[at]))?;
    let (whole, text) = (snapshot.field(index)?.value, unicode::one_line(text));
    let readable = match Control::new(snapshot, index).value {
        ControlValue::Shown(_) => snapshot.clean(&whole),
        _ => snapshot.text(snapshot.page.subtree(index)),
    };
    (!text.is_empty() && snapshot.redacted(&whole) == whole && readable.contains(&text)).then_some(text)
}

/// The smallest control of the top document whose box holds the point.
pub fn control_at(snapshot: &Snapshot, point: Point) -> Option<usize> {
    #[expect(clippy::cast_possible_truncation, reason = "a point of the viewport")]
    let dot = Rect(point.x as f32, point.y as f32, 0.5, 0.5);
    let boxes = snapshot
        .controls(0..snapshot.page.nodes.len())
        .filter_map(|(index, _)| Some((index, snapshot.page.element(index)?.rect?)));
    let under = boxes.filter(|(index, rect)| {
        snapshot.page.nodes[*index].document == 0 && !snapshot.is_blocked(*index) && rect.overlaps(dot)
    });
    under.min_by(|(_, a), (_, b)| a.area().total_cmp(&b.area())).map(|(index, _)| index)
}
