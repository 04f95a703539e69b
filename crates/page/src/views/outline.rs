//! Lays a page out as lines of text, with its controls and their refs in place.

use std::collections::HashMap;
use std::ops::Range;
use std::str::FromStr;

use followspot_text::unicode;
use url::Url;

use super::describe::{describe_control, inline_link};
use super::lines::{Line, Lines};
use super::table::Table;
use crate::facts::{Display, Element, ElementFlags, Rect, Text};
use crate::model_text::{note, reference};
use crate::refs::{RefUse, Refs};
use crate::snapshot::{
    CLICKABLE, Control, ControlValue, GapSide, MAX_NAME_BYTES, Name, NodeId, NodeKind, Snapshot, alt,
};

/// A row with more text than this is page layout, not data.
const MAX_ROW_BYTES: u32 = 2000;

/// What an outline includes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Text and controls.
    All,
    /// Controls alone, one a line.
    Controls,
    /// Text alone.
    Text,
}

/// What to do when an element ends.
enum Close {
    Break,
    Prefix,
    Space,
    Text(&'static str),
    Fence,
    Row,
    Cell(u32),
    Region(&'static str, usize),
    List,
    Table,
}

pub(crate) struct Outliner<'a> {
    snapshot: &'a Snapshot,
    refs: &'a mut Refs,
    detail: Detail,
    /// A control whose value is left out, because the action's result already reports it.
    pub edited: Option<NodeId>,
    lines: Lines<'a>,
    closes: Vec<(usize, Close)>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u32>>,
    tables: Vec<Table>,
    /// Label text that a control's name repeats, and that is therefore left out.
    in_name: Vec<bool>,
}

/// The kind of a landmark, dialog or frame that gets a line of its own.
pub(crate) fn region(element: &Element) -> Option<&'static str> {
    Some(match element.aria_role().unwrap_or(&element.tag) {
        "nav" | "navigation" => "nav",
        "main" => "main",
        "dialog" | "alertdialog" => "dialog",
        "alert" => "alert",
        "menu" if &*element.tag != "menu" => "menu",
        "iframe" | "frame" => "frame",
        _ if element.frame.is_some() => "frame",
        _ => return None,
    })
}

pub(crate) fn region_label(element: &Element) -> Option<&str> {
    element.attr("aria-label").or_else(|| element.attr("title"))
}

pub(crate) fn heading_level(element: &Element) -> Option<usize> {
    match element.tag.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ if element.aria_role() == Some("heading") => Some(number(element, "aria-level", 2).clamp(1, 6)),
        _ => None,
    }
}

fn number<T: FromStr>(element: &Element, attribute: &str, default: T) -> T {
    element.attr(attribute).and_then(|value| value.parse().ok()).unwrap_or(default)
}

fn layout(element: &Element) -> Display {
    match element.aria_role() {
        Some("row") => Display::Row,
        Some("cell" | "gridcell" | "columnheader" | "rowheader") => Display::Cell,
        _ => element.display,
    }
}

impl<'a> Outliner<'a> {
    pub fn new(snapshot: &'a Snapshot, refs: &'a mut Refs, detail: Detail) -> Self {
        Self {
            snapshot,
            refs,
            detail,
            edited: None,
            lines: Lines::new(snapshot),
            closes: Vec::new(),
            lists: Vec::new(),
            tables: Vec::new(),
            in_name: vec![false; snapshot.page.nodes.len()],
        }
    }

    /// The lines of these nodes, down to `depth` levels below the first.
    pub fn run(mut self, nodes: Range<usize>, depth: Option<usize>) -> Vec<Line> {
        let page = &self.snapshot.page;
        if self.detail != Detail::Text {
            self.mark_labels(nodes.clone());
        }
        let mut ends: Vec<usize> = Vec::new();
        let mut index = nodes.start;
        while index < nodes.end {
            self.close_until(index);
            let node = &page.nodes[index];
            let mut next = index + 1;
            match &node.kind {
                NodeKind::Element(element) => {
                    while ends.pop_if(|end| *end <= index).is_some() {}
                    if depth.is_some_and(|depth| ends.len() > depth) {
                        next = node.end as usize;
                        if self.snapshot.stats[index].has_content() {
                            self.lines.gap(index, GapSide::Anywhere);
                        }
                    } else {
                        ends.push(node.end as usize);
                        next = self.element(index, element);
                    }
                }
                NodeKind::Text(text) => self.text(index, text),
                NodeKind::Space => self.lines.space(),
                NodeKind::Gap(side, _) if node.hidden.is_visible() => self.lines.gap(index, *side),
                NodeKind::Gap(..) | NodeKind::Comment(_) => {}
            }
            index = next;
        }
        self.close_until(usize::MAX);
        self.lines.finish()
    }

    fn mark_labels(&mut self, nodes: Range<usize>) {
        let mut labels = HashMap::new();
        for (index, _) in self.snapshot.controls(nodes) {
            if self.snapshot.page.element(index).is_some_and(|element| !element.labels().is_empty()) {
                let name = Name::new(self.snapshot, index);
                labels.extend(name.labels.into_iter().map(|label| (label, index)));
            }
        }
        for (label, control) in labels {
            let own = self.snapshot.page.subtree(control);
            for index in self.snapshot.page.subtree(label) {
                self.in_name[index] = !own.contains(&index);
            }
        }
    }

    fn text(&mut self, index: usize, Text { text, style, .. }: &Text) {
        let snapshot = self.snapshot;
        if self.detail == Detail::Controls || self.in_name[index] || !snapshot.page.is_visible(index) {
            return;
        }
        if !snapshot.private[index] {
            let pre = snapshot.page.text_style(index, *style).is_some_and(|style| style.pre);
            self.lines.text(index, text, pre);
        } else if !text.trim().is_empty() && !self.lines.ends_with("(private)") {
            self.lines.text(index, "(private)", false);
        }
    }

    fn close_until(&mut self, index: usize) {
        while let Some((_, close)) = self.closes.pop_if(|(end, _)| *end <= index) {
            match close {
                Close::Break => self.lines.end_line(),
                Close::Prefix => self.lines.drop_prefix(),
                Close::Space => self.lines.space(),
                Close::Text(text) => self.lines.append(text),
                Close::Fence => self.lines.fence(false),
                Close::Row => {
                    self.tables.last_mut().into_iter().for_each(Table::end_row);
                    self.lines.end_row();
                }
                Close::Cell(span) => (0..span).for_each(|_| self.lines.end_cell()),
                Close::Region(name, opened) => self.lines.close_region(name, opened),
                Close::List => drop(self.lists.pop()),
                Close::Table => drop(self.tables.pop()),
            }
        }
    }

    /// Starts an element, and returns the index of the next node to lay out.
    fn element(&mut self, index: usize, element: &Element) -> usize {
        let snapshot = self.snapshot;
        let (end, stats) = (snapshot.page.subtree(index).end, snapshot.stats[index]);
        if element.display == Display::None {
            return end;
        }
        let has_content = stats.has_content();
        if self.detail != Detail::Controls {
            self.structure(index, element, end, has_content);
        }
        if self.detail != Detail::Text {
            self.landmarks(index, element, end, has_content);
        }
        match stats.role {
            Some(role) if !self.in_name[index] => return self.control(index, element, role),
            _ if self.detail == Detail::All && !self.in_name[index] => {
                let alt = alt(snapshot, index, element);
                if !alt.is_empty() {
                    self.lines.markup(index, &format!("(image: {alt})"), true);
                }
            }
            _ => {}
        }
        index + 1
    }

    /// Blocks, tables, lists, headings and code.
    fn structure(&mut self, index: usize, element: &Element, end: usize, has_content: bool) {
        let (page, tag) = (&self.snapshot.page, &*element.tag);
        let is_data_row = || {
            let mut inside = (index + 1..end).filter_map(|at| page.element(at));
            let nested = inside.any(|inner| layout(inner) == Display::Row || &*inner.tag == "pre");
            self.snapshot.stats[index].bytes <= MAX_ROW_BYTES && !nested
        };
        match layout(element) {
            Display::Row if has_content && !self.lines.in_row && is_data_row() => {
                self.lines.start_row(index);
                self.closes.push((end, Close::Row));
            }
            Display::Cell if self.lines.in_row => {
                let [columns, rows] =
                    ["colspan", "rowspan"].map(|name| number(element, name, 1).clamp(1, 100));
                for _ in 0..self.tables.last_mut().map_or(0, |table| table.place(columns, rows)) {
                    self.lines.end_cell();
                }
                self.closes.push((end, Close::Cell(columns)));
            }
            Display::InlineBlock if self.lines.in_code => {}
            Display::InlineBlock => {
                self.lines.space();
                self.closes.push((end, Close::Space));
            }
            Display::Inline | Display::None => {}
            Display::Block | Display::Row | Display::Cell => {
                self.lines.end_line();
                self.closes.push((end, Close::Break));
            }
        }
        if tag == "br" {
            self.lines.line_break(index);
        }
        if !has_content {
            return;
        }
        match tag {
            "table" => {
                self.tables.push(Table::default());
                self.closes.push((end, Close::Table));
            }
            "ul" | "ol" => {
                let start = number(element, "start", 1);
                // With items skipped, their numbers are not known.
                let is_gap = |at: usize| {
                    matches!(page.nodes[at].kind, NodeKind::Gap(GapSide::Above | GapSide::Anywhere, _))
                };
                self.lists.push((tag == "ol" && !(index..end).any(is_gap)).then_some(start));
                self.closes.push((end, Close::List));
            }
            "li" if element.display == Display::Block => {
                let indent = " ".repeat(self.lists.len().saturating_sub(1).min(8));
                let next = self.lists.last_mut().and_then(Option::as_mut);
                let number = next.map(|next| std::mem::replace(next, next.saturating_add(1)));
                // Navigation is always a list, so bullets there would waste tokens.
                let in_nav = self.closes.iter().any(|(_, close)| matches!(close, Close::Region("nav", _)));
                self.lines.prefix(match number {
                    Some(number) => format!("{indent}{number}. "),
                    None if in_nav => indent,
                    None => format!("{indent}- "),
                });
                self.closes.push((end, Close::Prefix));
            }
            "pre" if !self.lines.in_code && !self.lines.in_row => {
                self.lines.fence(true);
                self.closes.push((end, Close::Fence));
            }
            "del" | "s" if self.snapshot.stats[index].bytes > 0 => {
                self.lines.markup(index, "~~", false);
                self.closes.push((end, Close::Text("~~")));
            }
            _ => {
                if let Some(level) = heading_level(element) {
                    self.lines.prefix("#".repeat(level) + " ");
                    self.closes.push((end, Close::Prefix));
                }
            }
        }
    }

    /// Landmarks, dialogs, frames and panes.
    fn landmarks(&mut self, index: usize, element: &Element, end: usize, has_content: bool) {
        let snapshot = self.snapshot;
        let visible = snapshot.page.is_visible(index);
        match region(element) {
            Some("frame") if visible && snapshot.page.framed(index).is_none() => {
                self.lines.own_line(index, &note("A frame here has not loaded or does not answer."));
            }
            Some(kind) if has_content && !self.lines.in_row => {
                let label =
                    region_label(element).map(|label| snapshot.clean_hidden(label)).unwrap_or_default();
                let label = if label.is_empty() { label } else { format!(" \"{label}\"") };
                let url = snapshot.page.framed(index).and_then(|inner| Url::parse(&inner.info.url).ok());
                let host =
                    url.as_ref().and_then(Url::host_str).map(|host| format!(" {}", snapshot.clean(host)));
                let opened =
                    self.lines.own_line(index, &format!("<{kind}{label}{}>", host.unwrap_or_default()));
                self.closes.push((end, Close::Region(kind, opened)));
            }
            _ => {}
        }
        let scrolls = |(area, rect): (Rect, Rect)| area.height() > rect.height() + 8.0;
        let is_pane = element.scroll_area().zip(element.rect).is_some_and(scrolls)
            && has_content
            && snapshot.role(index).is_none();
        if let Some(id) = snapshot.page.node_id(index).filter(|_| is_pane) {
            let name = reference(self.refs.assign(id, RefUse::Action));
            self.lines.own_line(index, &format!("{name} scrolling pane:"));
        }
    }

    fn control(&mut self, index: usize, element: &Element, role: &'static str) -> usize {
        let snapshot = self.snapshot;
        let (end, stats) = (snapshot.page.subtree(index).end, snapshot.stats[index]);
        if self.detail == Detail::Text {
            if element.field.is_some() {
                let control = Control::new(snapshot, index);
                match control.value {
                    ControlValue::Shown(value) => self.lines.markup(index, &value, true),
                    _ if role == "button" => self.lines.markup(index, &control.name.text, true),
                    _ => {}
                }
            }
            return index + 1;
        }
        let Some(id) = snapshot.page.node_id(index) else { return index + 1 };
        let ref_id = self.refs.assign(id, RefUse::Action);
        let mut control = Control::new(snapshot, index);
        let native = matches!(&*element.tag, "a" | "button");
        let inner_controls = if native { stats.declared } else { stats.controls };
        let editor = element.is(ElementFlags::EDITABLE) && !snapshot.private[index];
        let tabular = matches!(layout(element), Display::Row) && self.lines.in_row;
        let is_leaf =
            inner_controls == 0 && stats.bytes <= MAX_NAME_BYTES && !editor && !tabular && role != "listbox";
        self.lines.set_control(ref_id, control.identity());
        let with_value = self.edited != Some(id);

        let text = if is_leaf {
            inline_link(&control, ref_id).filter(|_| self.detail == Detail::All)
        } else {
            // Its content follows, so its name need not repeat that.
            control.name.own_text.clear();
            if self.detail == Detail::All && control.name.text == snapshot.text(index..end) {
                control.name.text.clear();
            } else if control.name.text.is_empty() && self.detail == Detail::Controls {
                control.name.text = unicode::shorten(&snapshot.text(index..end), 80).into_owned();
            }
            None
        };
        match text {
            Some(link) => {
                let text_at = |at: usize| snapshot.page.text(at).unwrap_or_default();
                if text_at((index + 1).min(end - 1)).starts_with(char::is_whitespace) {
                    self.lines.space();
                }
                self.lines.markup(index, &link, false);
                if text_at(end - 1).ends_with(char::is_whitespace) {
                    self.lines.space();
                }
            }
            None if self.detail == Detail::Controls => {
                self.lines.own_line(index, &describe_control(&control, ref_id, with_value));
            }
            None => {
                let is_box = control.checked.is_some() || matches!(role, "button" | "link" | CLICKABLE);
                self.lines.break_before_control(index, control.name.text.is_empty() && !is_box);
                let colon = if is_leaf || !stats.shows { "" } else { ":" };
                self.lines.markup(index, &(describe_control(&control, ref_id, with_value) + colon), true);
                if !is_leaf && role != CLICKABLE {
                    self.closes.push((end, Close::Break));
                }
            }
        }
        if is_leaf || (editor && !with_value) { end } else { index + 1 }
    }
}
