//! Small questions that an action asks of a page, to check its own effect.

use crate::gesture::Point;
use crate::markers::strip;
use crate::outline::{Detail, Outliner};
use crate::reading::Reading;
use crate::refs::Refs;
use crate::{Rect, Value, unicode};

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
            line.map(|line| format!("\n{}", unicode::shorten(&line.text, 700))).unwrap_or_default()
        })
    }

    /// Whether a list's widget shows this label as its choice, its options aside. For a widget that
    /// has been replaced, anywhere on screen counts.
    pub fn displays(&self, widget: Option<usize>, label: &str) -> bool {
        let label = unicode::one_line(label).to_lowercase();
        let is_option = |at: usize| {
            self.role(at)
                .is_some_and(|role| role == "option" || role.starts_with("menuitem") || role == "treeitem")
        };
        let in_option = |at: usize| self.page.ancestors(at).any(is_option);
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
            self.page.subtree(
                self.page
                    .ancestors(widget)
                    .take(MAX_WIDGET_LEVELS)
                    .take_while(is_widget)
                    .last()
                    .unwrap_or(widget),
            )
        });
        let text =
            self.raw_text(around.clone(), |at| self.page.nodes[at].hidden.is_visible() && !in_option(at));
        // An option may show more than its widget does: a description, a flag, a count.
        let fits = |shown: &str| {
            let shown = unicode::one_line(shown).to_lowercase();
            shown.contains(&label) || (shown.len() > 2 && label.starts_with(&shown))
        };
        let own = widget.map(|widget| {
            self.raw_text(self.page.subtree(widget), |at| {
                self.page.nodes[at].hidden.is_visible() && !in_option(at)
            })
        });
        // What was typed to filter a list is no choice until the list has closed.
        let is_open =
            widget.and_then(|widget| self.page.element(widget)?.attr("aria-expanded")) == Some("true");
        fits(&text)
            || own.is_some_and(|own| fits(&own))
            || (!is_open && around.filter_map(|at| self.field(at)).any(|field| fits(&field.value)))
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
