//! Small questions that an action asks of a page, to check its own effect.

use followspot_text::unicode;

use crate::gesture::Point;
use crate::markers::{shorten, strip};
use crate::outline::{Detail, Outliner};
use crate::reading::Reading;
use crate::refs::Refs;
use crate::roles::is_option;
use crate::{Rect, Value};

/// A widget shows its choice within an ancestor that holds no more text than this.
const MAX_WIDGET_BYTES: u32 = 400;
const MAX_WIDGET_LEVELS: usize = 4;

impl Reading {
    /// If the title or visible text holds `wanted`: the line that it is in, as a draft that starts with a line break.
    pub fn shows_text(&self, refs: &mut Refs, wanted: &str) -> Option<String> {
        let all = 0..self.page.nodes.len();
        let in_field = |(index, _): (usize, &str)| {
            let control = self.page.element(index)?.field.as_ref().map(|_| self.control(index))?;
            Some(
                matches!(&control.value, Value::Shown(value) if value.contains(wanted))
                    || (control.role == "button" && control.name.text.contains(wanted)),
            )
        };
        let found =
            self.page.documents.first().is_some_and(|top| self.clean(&top.view.title).contains(wanted))
                || self.text(all.clone()).contains(wanted)
                || self.controls(all.clone()).filter_map(in_field).any(|holds| holds);
        found.then(|| {
            let lines = Outliner::new(self, refs, Detail::All).run(all, None);
            let line = lines.into_iter().find(|line| strip(&line.text).contains(wanted));
            line.map(|line| format!("\n{}", shorten(&line.text, 700))).unwrap_or_default()
        })
    }

    /// The texts and values that a list's widget shows, its options aside, in lower case. For a
    /// widget that has been replaced, all on screen count.
    pub fn displayed(&self, widget: Option<usize>) -> Vec<String> {
        let is_option = |at: usize| self.role(at).is_some_and(is_option);
        let shown =
            |at: usize| self.page.nodes[at].hidden.is_visible() && !self.page.ancestors(at).any(is_option);
        let around = widget.map_or(0..self.page.nodes.len(), |widget| {
            let lists = |at: usize| {
                self.controls(self.page.subtree(at))
                    .filter(|(_, role)| matches!(*role, "combobox" | "select" | "textbox"))
                    .count()
            };
            let is_widget = |at: &usize| {
                let is_page = self
                    .page
                    .element(*at)
                    .is_some_and(|element| matches!(&*element.tag, "body" | "form" | "main"));
                !is_page && lists(*at) <= 1 && (self.tallies[*at].free_chars <= MAX_WIDGET_BYTES)
            };
            let levels = self.page.ancestors(widget).take(MAX_WIDGET_LEVELS);
            self.page.subtree(levels.take_while(is_widget).last().unwrap_or(widget))
        });
        let mut texts: Vec<_> = around.clone().map(|at| self.raw_text(at..at + 1, shown)).collect();
        texts.extend(widget.map(|widget| self.raw_text(self.page.subtree(widget), shown)));
        // What was typed to filter a list is no choice until the list has closed.
        let input = widget.and_then(|widget| self.page.element(widget));
        if input.is_none_or(|input| {
            input.attr("aria-expanded") != Some("true") || input.attr("readonly").is_some()
        }) {
            texts.extend(around.filter_map(|at| self.field(at)).map(|field| field.value));
        }
        texts
            .iter()
            .map(|text| unicode::one_line(text).to_lowercase())
            .filter(|text| !text.is_empty())
            .collect()
    }

    /// Whether the widget shows this label as its choice. A text that it showed `before` must be the
    /// label exactly, or "New York" would pass for "York".
    pub fn displays(&self, widget: Option<usize>, label: &str, before: &[String]) -> bool {
        let label = unicode::one_line(label).to_lowercase();
        self.displayed(widget).iter().any(|shown| {
            // An option may show more than its widget does: a description, a flag, a count.
            let near = shown.contains(&label) || (shown.len() > 2 && label.starts_with(shown));
            *shown == label
                || shown.split(", ").any(|part| part == label)
                || (near && !before.contains(shown))
        })
    }

    /// The text that the page reports as selected, if it is in the focused field and may be read there.
    pub fn selection(&self, text: &str) -> Option<String> {
        let index = self.focused().filter(|&index| !self.page.subtree(index).any(|at| self.private[at]))?;
        let (whole, text) = (self.field(index)?.value, unicode::one_line(text));
        let readable = match self.control(index).value {
            Value::Shown(_) => self.clean(&whole),
            _ => self.text(self.page.subtree(index)),
        };
        (!text.is_empty() && self.struck(&whole) == whole && readable.contains(&text)).then_some(text)
    }

    /// The smallest control of the top document whose box holds the point.
    pub fn control_at(&self, point: Point) -> Option<usize> {
        #[expect(clippy::cast_possible_truncation, reason = "a point of the viewport")]
        let dot = Rect(point.x as f32, point.y as f32, 0.5, 0.5);
        let boxes = self
            .controls(0..self.page.nodes.len())
            .filter_map(|(index, _)| Some((index, self.page.element(index)?.rect?)));
        let under = boxes.filter(|(index, rect)| {
            self.page.nodes[*index].document == 0 && !self.is_blocked(*index) && rect.overlaps(dot)
        });
        under.min_by(|(_, a), (_, b)| a.area().total_cmp(&b.area())).map(|(index, _)| index)
    }
}
