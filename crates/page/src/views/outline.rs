//! Lays a page out as lines of text, with its controls and their refs in place.

use std::collections::HashMap;
use std::ops::Range;

use followspot_text::unicode;

use super::describe::{describe_control, inline_link};
use super::lines::{Line, Lines};
use super::table::Tables;
use crate::facts::{Display, Element, ElementFlags, Text};
use crate::model_text;
use crate::refs::{RefUse, Refs};
use crate::snapshot::{
    CLICKABLE, Control, ControlValue, GapSide, MAX_OWN_CHARS, Name, NodeId, NodeKind, Snapshot, alt,
    aria_role,
};

/// A row with more text than this is page layout, not data.
const MAX_ROW_CHARS: u32 = 2000;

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
    /// A control whose state is left out, because the answer gives it in words.
    pub quiet: Option<NodeId>,
    lines: Lines<'a>,
    closes: Vec<(usize, Close)>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u32>>,
    tables: Tables,
    /// Text that a control's name repeats.
    muted: Vec<bool>,
}

/// The name of a landmark or a dialog that is worth a line of its own.
pub(crate) fn region(element: &Element) -> Option<&'static str> {
    Some(match aria_role(element).unwrap_or(&element.tag) {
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

pub(crate) fn heading_level(element: &Element) -> Option<usize> {
    match element.tag.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ if aria_role(element) == Some("heading") => {
            Some(element.attr("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2).clamp(1, 6))
        }
        _ => None,
    }
}

fn layout(element: &Element) -> Display {
    match aria_role(element) {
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
            quiet: None,
            lines: Lines::new(snapshot),
            closes: Vec::new(),
            lists: Vec::new(),
            tables: Tables::default(),
            muted: vec![false; snapshot.page.nodes.len()],
        }
    }

    /// The lines of these nodes, down to `depth` levels below the first.
    pub fn run(mut self, nodes: Range<usize>, depth: Option<usize>) -> Vec<Line> {
        let page = &self.snapshot.page;
        if self.detail != Detail::Text {
            self.mute_labels(nodes.clone());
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
                        if self.snapshot.tallies[index].shows
                            || self.snapshot.tallies[index].controls > 0
                            || self.snapshot.role(index).is_some()
                        {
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

    fn mute_labels(&mut self, nodes: Range<usize>) {
        let mut labels = HashMap::new();
        for (index, _) in self.snapshot.controls(nodes) {
            if self.snapshot.page.element(index).is_some_and(|element| {
                element.name_sources.as_ref().is_some_and(|name_sources| name_sources.labels.is_some())
            }) {
                labels.extend(Name::new(self.snapshot, index).labels.into_iter().map(|label| (label, index)));
            }
        }
        for (label, control) in labels {
            let own = self.snapshot.page.subtree(control);
            for index in self.snapshot.page.subtree(label) {
                self.muted[index] = !own.contains(&index);
            }
        }
    }

    fn text(&mut self, index: usize, Text { text, style: text_style, .. }: &Text) {
        let snapshot = self.snapshot;
        if self.detail == Detail::Controls
            || self.muted[index]
            || !snapshot.page.nodes[index].hidden.is_visible()
        {
            return;
        }
        if !snapshot.private[index] {
            self.lines.text(
                index,
                text,
                snapshot.page.text_style(index, *text_style).is_some_and(|text_style| text_style.pre),
            );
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
                    self.tables.end_row();
                    self.lines.end_row();
                }
                Close::Cell(span) => (0..span).for_each(|_| self.lines.end_cell()),
                Close::Region(name, opened) => self.lines.close_region(name, opened),
                Close::List => drop(self.lists.pop()),
                Close::Table => self.tables.leave(),
            }
        }
    }

    /// Starts an element, and returns the index of the next node to lay out.
    fn element(&mut self, index: usize, element: &Element) -> usize {
        let snapshot = self.snapshot;
        let (end, tally) = (snapshot.page.subtree(index).end, snapshot.tallies[index]);
        if element.display == Display::None {
            return end;
        }
        let has_content = tally.shows || tally.controls > 0 || tally.role.is_some();
        if self.detail != Detail::Controls {
            self.structure(index, element, end, has_content);
        }
        if self.detail != Detail::Text {
            self.surround(index, element, end, has_content);
        }
        match tally.role {
            Some(role) if !self.muted[index] => return self.control(index, element, role),
            _ if self.detail == Detail::All && !self.muted[index] => {
                let alt = alt(snapshot, index, element);
                if !alt.is_empty() {
                    self.lines.piece(index, &format!("(image: {alt})"), true);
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
            let nested = (index + 1..end)
                .filter_map(|at| page.element(at))
                .any(|inner| layout(inner) == Display::Row || &*inner.tag == "pre");
            self.snapshot.tallies[index].chars <= MAX_ROW_CHARS && !nested
        };
        match layout(element) {
            Display::Row if has_content && !self.lines.in_row() && is_data_row() => {
                self.lines.start_row(index);
                self.closes.push((end, Close::Row));
            }
            Display::Cell if self.lines.in_row() => {
                let span = |name: &str| {
                    element.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, 100)
                };
                for _ in 0..self.tables.place(span("colspan"), span("rowspan")) {
                    self.lines.end_cell();
                }
                self.closes.push((end, Close::Cell(span("colspan"))));
            }
            Display::InlineBlock if self.lines.is_fenced() => {}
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
                self.tables.enter();
                self.closes.push((end, Close::Table));
            }
            "ul" | "ol" => {
                let start = element.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1);
                // With items skipped, their numbers are not known.
                let whole = || {
                    !(index..end).any(|at| {
                        matches!(page.nodes[at].kind, NodeKind::Gap(GapSide::Above | GapSide::Anywhere, _))
                    })
                };
                self.lists.push((tag == "ol" && whole()).then_some(start));
                self.closes.push((end, Close::List));
            }
            "li" if element.display == Display::Block => {
                let indent = " ".repeat(self.lists.len().saturating_sub(1).min(8));
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, next.saturating_add(1)));
                // Navigation is known to be a list, so a bullet there is a token spent on nothing.
                let in_nav = self.closes.iter().any(|(_, close)| matches!(close, Close::Region("nav", _)));
                self.lines.prefix(match number {
                    Some(number) => format!("{indent}{number}. "),
                    None if in_nav => indent,
                    None => format!("{indent}- "),
                });
                self.closes.push((end, Close::Prefix));
            }
            "pre" if !self.lines.is_fenced() && !self.lines.in_row() => {
                self.lines.fence(true);
                self.closes.push((end, Close::Fence));
            }
            "del" | "s" if self.snapshot.tallies[index].chars > 0 => {
                self.lines.piece(index, "~~", false);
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
    fn surround(&mut self, index: usize, element: &Element, end: usize, has_content: bool) {
        let snapshot = self.snapshot;
        let visible = snapshot.page.nodes[index].hidden.is_visible();
        match region(element) {
            Some("frame") if visible && snapshot.page.framed(index).is_none() => {
                self.lines
                    .own_line(index, &model_text::note("A frame here has not loaded or does not answer."));
            }
            Some(kind) if has_content && !self.lines.in_row() => {
                let label = element
                    .attr("aria-label")
                    .or_else(|| element.attr("title"))
                    .map(|label| snapshot.unseen(label));
                let label = label
                    .filter(|label| !label.is_empty())
                    .map(|label| format!(" \"{label}\""))
                    .unwrap_or_default();
                let host =
                    snapshot.page.framed(index).and_then(|inner| url::Url::parse(&inner.info.url).ok());
                let host = host
                    .as_ref()
                    .and_then(url::Url::host_str)
                    .map(|host| format!(" {}", snapshot.clean(host)));
                let opened =
                    self.lines.own_line(index, &format!("<{kind}{label}{}>", host.unwrap_or_default()));
                self.closes.push((end, Close::Region(kind, opened)));
            }
            _ => {}
        }
        let scroll_area =
            element.box_style.as_ref().and_then(|box_style| box_style.scroll_area).zip(element.rect);
        let scrolls =
            scroll_area.is_some_and(|(scroll_area, rect)| scroll_area.height() > rect.height() + 8.0);
        if let Some(target) =
            snapshot.page.node_id(index).filter(|_| scrolls && has_content && snapshot.role(index).is_none())
        {
            let name = model_text::reference(self.refs.assign(target, RefUse::Action));
            self.lines.own_line(index, &format!("{name} scrolling pane:"));
        }
    }

    fn control(&mut self, index: usize, element: &Element, role: &'static str) -> usize {
        let snapshot = self.snapshot;
        let (end, tally) = (snapshot.page.subtree(index).end, snapshot.tallies[index]);
        if self.detail == Detail::Text {
            if element.field.is_some() {
                let control = Control::new(snapshot, index);
                match control.value {
                    ControlValue::Shown(value) => self.lines.piece(index, &value, true),
                    _ if role == "button" => self.lines.piece(index, &control.name.text, true),
                    _ => {}
                }
            }
            return index + 1;
        }
        let Some(target) = snapshot.page.node_id(index) else { return index + 1 };
        let name = self.refs.assign(target, RefUse::Action);
        let mut control = Control::new(snapshot, index);
        let native = matches!(&*element.tag, "a" | "button");
        let inner_controls = if native { tally.declared } else { tally.controls };
        let editor = element.is(ElementFlags::EDITABLE) && !snapshot.private[index];
        let tabular = matches!(layout(element), Display::Row) && self.lines.in_row();
        let is_leaf =
            inner_controls == 0 && tally.chars <= MAX_OWN_CHARS && !editor && !tabular && role != "listbox";
        self.lines.shows(name, control.identity());
        let state = self.quiet != Some(target);

        let text = if is_leaf {
            inline_link(&control, name).filter(|_| self.detail == Detail::All)
        } else {
            // What it holds follows, so its name need not repeat that.
            control.name.shows.clear();
            if self.detail == Detail::All && control.name.text == snapshot.text(index..end) {
                control.name.text.clear();
            } else if control.name.text.is_empty() && self.detail == Detail::Controls {
                control.name.text = unicode::shorten(&snapshot.text(index..end), 80).into_owned();
            }
            None
        };
        match text {
            Some(link) => {
                let padded = |at: usize, edge: fn(&str) -> bool| matches!(&snapshot.page.nodes[at].kind, NodeKind::Text(Text { text, .. }) if edge(text));
                if padded((index + 1).min(end - 1), |text| text.starts_with(char::is_whitespace)) {
                    self.lines.space();
                }
                self.lines.piece(index, &link, false);
                if padded(end - 1, |text| text.ends_with(char::is_whitespace)) {
                    self.lines.space();
                }
            }
            None if self.detail == Detail::Controls => {
                self.lines.own_line(index, &describe_control(&control, name, state));
            }
            None => {
                let is_box = control.checked.is_some() || matches!(role, "button" | "link" | CLICKABLE);
                self.lines.make_room(index, control.name.text.is_empty() && !is_box);
                let colon = if is_leaf || !tally.shows { "" } else { ":" };
                self.lines.piece(index, &(describe_control(&control, name, state) + colon), true);
                if !is_leaf && role != CLICKABLE {
                    self.closes.push((end, Close::Break));
                }
            }
        }
        if is_leaf || (editor && !state) { end } else { index + 1 }
    }
}
