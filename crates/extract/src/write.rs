//! Writes the chosen nodes as plain text or as Markdown.
//!
//! Breaks, spaces and inline marks stay pending until text arrives. So an element with no kept text leaves no
//! trace, and a link around several blocks is closed on each line.

use followspot_text::unicode::collapse_spaces;

use crate::Format;
use crate::markdown::{code_span, escape, fence, language, link_target};
use crate::table::Table;
use crate::tree::{Node, Tree};

/// Lists and quotations nested deeper than this are indented no further.
const MAX_INDENT: usize = 12;

/// What an open element does to the lines inside it.
struct Indent {
    /// The start of its first line, until that is written.
    first: Option<String>,
    rest: String,
}

#[expect(clippy::struct_excessive_bools, reason = "independent parts of its state")]
struct Writer<'t> {
    tree: &'t Tree<'t>,
    keep: &'t [bool],
    markdown: bool,
    out: String,
    /// Pending line breaks: one for a new line, two for a new paragraph.
    breaks: usize,
    space: bool,
    /// Whether the current line has no text yet.
    fresh: bool,
    indents: Vec<Indent>,
    /// The opening and closing text of inline marks, and how many of them are open in `out`.
    marks: Vec<(&'static str, String)>,
    opened: usize,
    /// The number of the next item of each open list, if it is numbered.
    lists: Vec<Option<i64>>,
    /// Whether blocks run on, as in a heading or a table cell.
    one_line: bool,
}

/// What to undo at the end of an element.
enum Close {
    Breaks(usize),
    /// Whether the element is a block.
    Mark(bool),
    Indent(usize),
    Heading,
    List,
}

/// The text for which `keep` is set.
pub(crate) fn write(tree: &Tree, keep: &[bool], format: Format) -> String {
    let shown = tree.holding(|index, node| keep[index] && node.tag.is_empty() && tree.size[index] > 0);
    let mut writer = Writer::new(tree, keep, format == Format::Markdown);
    writer.run(0, &shown);
    writer.out
}

/// All of the text under each of `roots`, with each on a line of its own.
pub(crate) fn write_each(tree: &Tree, roots: impl Iterator<Item = usize>, format: Format) -> String {
    let keep = vec![true; tree.nodes.len()];
    let shown: Vec<bool> = tree.size.iter().map(|&size| size > 0).collect();
    let mut writer = Writer::new(tree, &keep, format == Format::Markdown);
    for root in roots {
        writer.run(root, &shown);
        writer.request_breaks(1);
    }
    writer.out
}

impl<'t> Writer<'t> {
    fn new(tree: &'t Tree<'t>, keep: &'t [bool], markdown: bool) -> Self {
        Self {
            tree,
            keep,
            markdown,
            out: String::new(),
            breaks: 0,
            space: false,
            fresh: true,
            indents: Vec::new(),
            marks: Vec::new(),
            opened: 0,
            lists: Vec::new(),
            one_line: false,
        }
    }

    fn run(&mut self, root: usize, shown: &[bool]) {
        let tree = self.tree;
        let mut open: Vec<(usize, Close)> = Vec::new();
        let mut index = root;
        loop {
            while let Some((_, close)) = open.pop_if(|(end, _)| *end <= index) {
                self.close(&close);
            }
            if !tree.subtree(root).contains(&index) {
                return self.close_marks(0);
            }
            let (node, end) = (&tree.nodes[index], tree.subtree(index).end);
            if node.tag.is_empty() {
                self.text(index);
            } else if node.tag == "br" {
                self.request_breaks((self.breaks + 1).min(2));
            } else if shown[index] && self.write_at_once(index, shown) {
                index = end - 1;
            } else if shown[index] {
                open.extend(self.open(node).map(|close| (end, close)));
            } else if node.block {
                self.request_breaks(1);
            }
            index += 1;
        }
    }

    /// Writes code or a table in one piece. Returns false for any other element.
    fn write_at_once(&mut self, index: usize, shown: &[bool]) -> bool {
        let (tree, tag) = (self.tree, self.tree.nodes[index].tag);
        let holds_link = || tree.children(index).any(|child| tree.nodes[child].tag == "a");
        if tag == "pre" && !self.one_line {
            let code = self.verbatim(index);
            let code = code.trim_start_matches('\n').trim_end();
            self.lines(&if self.markdown { fence(code, language(tree, index)) } else { code.to_owned() });
        } else if self.markdown && matches!(tag, "code" | "kbd" | "samp" | "pre") && !holds_link() {
            let code = self.verbatim(index);
            self.space |= code.starts_with(char::is_whitespace);
            self.put(&code_span(&collapse_spaces(&code)));
            self.space = code.ends_with(char::is_whitespace);
        } else if let Some(table) = Table::read(tree, index, shown).filter(|_| !self.one_line) {
            let cell = |cell: usize| {
                let mut writer = Self { one_line: true, ..Self::new(tree, self.keep, self.markdown) };
                writer.run(cell, shown);
                writer.out
            };
            let (caption, rows) = (table.caption.map(cell), table.write(self.markdown, cell));
            for part in caption.iter().chain([&rows]) {
                self.lines(part);
            }
        } else {
            return false;
        }
        true
    }

    /// The text of a subtree with its spaces as written.
    fn verbatim(&self, root: usize) -> String {
        let mut text = String::new();
        for index in self.tree.subtree(root).skip(1) {
            let node = &self.tree.nodes[index];
            if node.tag == "br" || node.block && !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            } else if self.keep[index] {
                text.push_str(&node.text);
            }
        }
        text
    }

    fn open(&mut self, node: &Node) -> Option<Close> {
        if !self.one_line {
            if let Some(level) = node.heading_level() {
                self.indent(2, format!("{} ", "#".repeat(level)), String::new());
                self.one_line = true;
                return Some(Close::Heading);
            }
            match node.tag {
                "ul" | "ol" => {
                    self.request_breaks(self.gap());
                    let start = node.attribute("start").and_then(|start| start.parse().ok());
                    self.lists.push((node.tag == "ol").then_some(start.unwrap_or(1)));
                    return Some(Close::List);
                }
                "li" => {
                    let number = self.lists.last_mut().and_then(Option::as_mut);
                    let number = number.map(|next| std::mem::replace(next, next.saturating_add(1)));
                    let marker = number.map_or_else(|| "- ".to_owned(), |number| format!("{number}. "));
                    let rest = " ".repeat(marker.len());
                    return Some(self.indent(1, marker, rest));
                }
                "blockquote" => return Some(self.indent(2, "> ".to_owned(), "> ".to_owned())),
                _ => {}
            }
        }
        let mark = match node.tag {
            "a" => node.attribute("href").and_then(link_target).map(|target| ("[", format!("]({target})"))),
            "strong" | "b" => Some(("**", "**".to_owned())),
            "em" | "i" => Some(("*", "*".to_owned())),
            _ => None,
        };
        let mark =
            mark.filter(|(start, _)| self.markdown && self.marks.iter().all(|(open, _)| open != start));
        let breaks = if node.tag == "p" { self.gap() } else { usize::from(node.block) };
        if breaks > 0 {
            self.request_breaks(breaks);
        }
        if let Some(mark) = mark {
            self.marks.push(mark);
            return Some(Close::Mark(node.block));
        }
        (breaks > 0).then_some(Close::Breaks(breaks))
    }

    fn close(&mut self, close: &Close) {
        match *close {
            Close::Breaks(breaks) => self.request_breaks(breaks),
            Close::Mark(block) => {
                self.close_marks(self.marks.len() - 1);
                self.marks.pop();
                if block {
                    self.request_breaks(1);
                }
            }
            Close::Indent(breaks) => {
                self.indents.pop();
                self.request_breaks(breaks);
            }
            Close::Heading => {
                self.one_line = false;
                self.close(&Close::Indent(2));
            }
            Close::List => {
                self.lists.pop();
                self.request_breaks(self.gap());
            }
        }
    }

    /// The breaks around a paragraph. Lists are kept tight.
    fn gap(&self) -> usize {
        if self.lists.is_empty() { 2 } else { 1 }
    }

    fn indent(&mut self, breaks: usize, first: String, rest: String) -> Close {
        self.request_breaks(breaks);
        self.indents.push(Indent { first: Some(first), rest });
        Close::Indent(breaks)
    }

    fn request_breaks(&mut self, breaks: usize) {
        if self.one_line {
            self.space = true;
        } else {
            self.breaks = self.breaks.max(breaks);
        }
    }

    fn text(&mut self, index: usize) {
        if !self.keep[index] {
            return;
        }
        let node = &self.tree.nodes[index];
        for (number, line) in node.text.split(|c| node.preformatted && c == '\n').enumerate() {
            if number > 0 {
                self.request_breaks((self.breaks + 1).min(2));
            }
            self.space |= line.starts_with(char::is_whitespace);
            let words = collapse_spaces(line);
            if !words.is_empty() {
                let starts_line = (self.fresh || self.breaks > 0) && !self.one_line;
                self.put(&if self.markdown { escape(&words, starts_line) } else { words });
                self.space = line.ends_with(char::is_whitespace);
            }
        }
    }

    /// Writes a paragraph whose lines are ready.
    fn lines(&mut self, text: &str) {
        self.close_marks(0);
        let marks = std::mem::take(&mut self.marks);
        self.request_breaks(2);
        for line in text.lines() {
            self.put(line);
            self.request_breaks(1);
        }
        self.request_breaks(2);
        self.marks = marks;
    }

    /// Writes the pending breaks, indents and marks, then `text`.
    fn put(&mut self, text: &str) {
        if self.breaks > 0 && !self.fresh {
            self.close_marks(0);
            if self.breaks > 1 {
                // The empty line stays inside the quotations that have begun.
                let indents = self.indents.iter().take(MAX_INDENT);
                let begun = indents.filter(|indent| self.markdown && indent.first.is_none());
                let prefix: String = begun.map(|indent| indent.rest.as_str()).collect();
                self.out.push('\n');
                self.out.push_str(prefix.trim_end());
            }
            self.out.push('\n');
            self.fresh = true;
        }
        if self.fresh && self.markdown {
            for indent in self.indents.iter_mut().take(MAX_INDENT) {
                self.out.push_str(indent.first.take().as_ref().unwrap_or(&indent.rest));
            }
        } else if self.space && !self.fresh {
            self.out.push(' ');
        }
        // Before a link, an exclamation mark would make it an image, which a viewer loads.
        if self.out.ends_with('!') && self.marks.get(self.opened).is_some_and(|(start, _)| *start == "[") {
            self.out.insert(self.out.len() - 1, '\\');
        }
        self.out.extend(self.marks[self.opened..].iter().map(|(start, _)| *start));
        self.out.push_str(text);
        (self.opened, self.breaks, self.space, self.fresh) = (self.marks.len(), 0, false, false);
    }

    /// Closes the open marks past the first `count`.
    fn close_marks(&mut self, count: usize) {
        while self.opened > count {
            self.opened -= 1;
            self.out.push_str(&self.marks[self.opened].1);
        }
    }
}
