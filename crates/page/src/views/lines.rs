//! Joins page text and the driver's own markup into lines.

use followspot_text::unicode;

use crate::refs::Ref;
use crate::snapshot::{GapSide, Identity, NodeId, Snapshot};
use crate::visibility::Placement;

/// A longer line is split at its next text, so that a read can be cut there.
const SOFT_LIMIT: usize = 600;
const FENCE: &str = "```";

#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts about a line")]
pub(crate) struct Line {
    /// Model text, not yet escaped.
    pub text: String,
    /// Set when this line stands for something that the walk skipped.
    pub gap: Option<GapSide>,
    /// Where to scroll to read on from here.
    pub anchor: Option<NodeId>,
    /// The index of the first node that contributed to it.
    pub first: Option<usize>,
    /// The index of the last node that contributed to it.
    pub last: usize,
    pub on_screen: bool,
    /// It has been scrolled past.
    pub above: bool,
    pub blocked: bool,
    /// It continues the line before, with no break.
    pub continues: bool,
    /// It only opens or closes a region or a fence.
    pub is_delimiter: bool,
    /// The controls in it, each with its identity.
    pub controls: Vec<(Ref, Identity)>,
}

#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Lines<'a> {
    snapshot: &'a Snapshot,
    done: Vec<Line>,
    line: Line,
    /// Page text that is not in `line` yet. It is redacted as a whole, since a secret may span several nodes.
    unredacted: String,
    /// A bullet or a heading's `#`, which is written before the first content.
    prefix: String,
    space: bool,
    started: bool,
    has_control: bool,
    pub in_row: bool,
    pub in_code: bool,
    pending: Option<(Ref, Identity)>,
}

impl<'a> Lines<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            done: Vec::new(),
            line: Line::default(),
            unredacted: String::new(),
            prefix: String::new(),
            space: false,
            started: false,
            has_control: false,
            in_row: false,
            in_code: false,
            pending: None,
        }
    }

    pub fn ends_with(&self, text: &str) -> bool {
        self.unredacted.ends_with(text)
    }

    pub fn space(&mut self) {
        self.space = self.started;
    }

    pub fn prefix(&mut self, prefix: String) {
        if !self.in_row && !self.started {
            self.prefix = prefix;
        }
    }

    /// Notes that the next markup shows this control.
    pub fn set_control(&mut self, ref_id: Ref, identity: Identity) {
        self.pending = Some((ref_id, identity));
    }

    fn flush(&mut self) {
        if self.snapshot.has_secrets() {
            self.unredacted = self.snapshot.redacted(&self.unredacted);
        }
        if self.in_row && self.unredacted.contains('|') {
            self.unredacted = self.unredacted.replace('|', "\\|");
        }
        self.line.text.push_str(&self.unredacted);
        self.unredacted.clear();
    }

    /// Prepares the line for content from this node.
    fn begin(&mut self, index: usize) {
        if !self.started {
            self.started = true;
            self.line.text.push_str(&std::mem::take(&mut self.prefix));
        }
        if self.line.anchor.is_none() {
            self.line.anchor = self.snapshot.page.node_id(index);
        }
        self.line.first.get_or_insert(index);
        self.line.last = index;
        let placement = self.snapshot.page.nodes[index].placement;
        self.line.on_screen |= placement == Placement::OnScreen;
        self.line.above |= placement == Placement::Above;
        self.line.blocked = self.snapshot.is_blocked(index);
        if std::mem::take(&mut self.space) {
            self.unredacted.push(' ');
        }
    }

    fn split_if_long(&mut self, next: &str) {
        if self.line.text.len() + self.unredacted.len() < SOFT_LIMIT {
            return;
        }
        if self.snapshot.has_secrets() {
            let (text, gap) = (&self.unredacted, if self.space { " " } else { "" });
            let apart = self.snapshot.redacted(text) + gap + &self.snapshot.redacted(next);
            if self.snapshot.redacted(&format!("{text}{gap}{next}")) != apart {
                return;
            }
        }
        self.flush();
        self.done.push(std::mem::replace(&mut self.line, Line { continues: true, ..Line::default() }));
    }

    pub fn text(&mut self, index: usize, text: &str, pre: bool) {
        let (text, suspicious) = unicode::visible(text);
        self.snapshot.withhold(suspicious);
        self.split_if_long(&text);
        if pre && !self.in_row {
            for (number, part) in text.split('\n').enumerate() {
                if number > 0 {
                    self.line_break(index);
                }
                if !part.is_empty() {
                    self.begin(index);
                    self.unredacted.push_str(part.trim_end_matches('\r'));
                }
            }
            return;
        }
        for (number, word) in text.split(char::is_whitespace).enumerate() {
            if number > 0 {
                self.space();
            }
            if !word.is_empty() {
                self.begin(index);
                self.unredacted.push_str(word);
            }
        }
    }

    /// Adds the driver's own markup, with spaces around it if `apart`.
    pub fn markup(&mut self, index: usize, markup: &str, apart: bool) {
        self.split_if_long("");
        if apart {
            self.space();
        }
        self.begin(index);
        self.append(markup);
        self.line.controls.extend(self.pending.take());
        self.space = apart;
    }

    /// Starts a new line for a control if this one has one already. With `captioned`, the text since
    /// that one goes along, since it is what a person would call the new control.
    pub fn break_before_control(&mut self, index: usize, captioned: bool) {
        if std::mem::replace(&mut self.has_control, true) && !self.in_row {
            let caption = if captioned { std::mem::take(&mut self.unredacted) } else { String::new() };
            self.end_line();
            self.has_control = true;
            if !caption.trim().is_empty() {
                self.text(index, &caption, false);
            }
        }
    }

    pub fn append(&mut self, text: &str) {
        self.flush();
        self.line.text.push_str(text);
    }

    /// A `<br>` or a kept line break. In code, an empty line counts.
    pub fn line_break(&mut self, index: usize) {
        if self.in_code && !self.started {
            self.begin(index);
            (self.line.on_screen, self.line.above) =
                self.done.last().map_or((false, false), |line| (line.on_screen, line.above));
        }
        self.end_line();
    }

    pub fn end_line(&mut self) {
        if self.in_row {
            return self.space();
        }
        if std::mem::take(&mut self.started) {
            self.flush();
            if self.in_code || !self.line.text.trim().is_empty() {
                self.done.push(std::mem::take(&mut self.line));
            }
            self.line = Line::default();
        }
        (self.space, self.has_control) = (false, false);
    }

    /// Drops a prefix that no content has followed.
    pub fn drop_prefix(&mut self) {
        self.prefix.clear();
    }

    /// Adds a whole line, and returns how many there are after it.
    pub fn own_line(&mut self, index: usize, text: &str) -> usize {
        self.end_line();
        let prefix = std::mem::take(&mut self.prefix);
        self.markup(index, text, true);
        self.line.is_delimiter = text.starts_with('<');
        self.end_line();
        self.prefix = prefix;
        self.done.len()
    }

    fn closing_line(&mut self, text: String) {
        let (on_screen, above, blocked) =
            self.done.last().map_or((false, false, false), |line| (line.on_screen, line.above, line.blocked));
        self.done.push(Line { text, on_screen, above, blocked, is_delimiter: true, ..Line::default() });
    }

    /// Closes a region, or removes its opening line if it is empty. `opened` is the line count after that line.
    pub fn close_region(&mut self, kind: &str, opened: usize) {
        self.end_line();
        if self.done.len() == opened {
            self.done.pop();
        } else {
            self.closing_line(format!("</{kind}>"));
        }
    }

    pub fn fence(&mut self, open: bool) {
        self.end_line();
        self.in_code = open;
        self.closing_line(FENCE.to_owned());
    }

    pub fn start_row(&mut self, index: usize) {
        self.end_line();
        self.prefix.clear();
        self.markup(index, "|", true);
        self.in_row = true;
    }

    pub fn end_cell(&mut self) {
        self.append(" |");
        self.space = true;
    }

    pub fn end_row(&mut self) {
        self.in_row = false;
        self.end_line();
    }

    pub fn gap(&mut self, index: usize, side: GapSide) {
        if self.in_row {
            return self.markup(index, "…", true);
        }
        self.end_line();
        self.prefix.clear();
        let (anchor, blocked) = (self.snapshot.page.node_id(index), self.snapshot.is_blocked(index));
        let above = side == GapSide::Above;
        self.done.push(Line { gap: Some(side), above, anchor, blocked, ..Line::default() });
    }

    pub fn finish(mut self) -> Vec<Line> {
        self.end_row();
        self.done
    }
}
