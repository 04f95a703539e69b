//! The visible part of a page, as the rest of the crate measures it.
//!
//! Nodes stand in document order, so a subtree is a range of indices, a parent comes before its
//! children, and every total is one backward pass. Nothing in the crate recurses.

use std::borrow::Cow;
use std::ops::Range;

use followspot_text::unicode::collapse_spaces;

/// An element, or a run of text if `tag` is empty.
#[derive(Debug, Default, Clone)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the rendering")]
pub(crate) struct Node<'a> {
    pub parent: usize,
    pub tag: &'a str,
    pub text: Cow<'a, str>,
    pub attributes: Vec<(&'a str, &'a str)>,
    /// Whether it starts and ends a line.
    pub block: bool,
    /// Whether it stays in place as the page scrolls.
    pub fixed: bool,
    /// Whether a text is in italics.
    pub italic: bool,
    /// Whether a text's line breaks are drawn as written.
    pub preformatted: bool,
    /// Whether it matches the caller's selector.
    pub selected: bool,
    /// A text's size in pixels.
    pub font_size: f32,
    /// Its left and right edges.
    pub span: (f32, f32),
}

impl<'a> Node<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }

    pub fn role(&self) -> &'a str {
        self.attribute("role").unwrap_or_default()
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.tag.as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    /// The tag and first class, less its digits: what rows of one template have in common.
    pub fn shape(&self) -> (&'a str, &'a str) {
        let class = self.attribute("class").and_then(|all| all.split_whitespace().next());
        (self.tag, class.unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit()))
    }
}

/// Text that is drawn with no block boundary or line break in it: most often a paragraph.
#[derive(Debug)]
pub(crate) struct Line {
    /// The nearest block around it.
    pub block: usize,
    /// From its first text to its last.
    pub nodes: Range<usize>,
}

/// A page's visible nodes. Node 0 is the root, and its own parent.
pub(crate) struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// One past the last node of each subtree.
    ends: Vec<usize>,
    /// How much text each subtree holds. See [`measure`].
    pub size: Vec<usize>,
    /// How much of that is in links to other pages.
    pub linked: Vec<usize>,
    pub lines: Vec<Line>,
}

/// The amount of text in a string: its bytes, less spaces. Bytes count a Chinese character as three Latin
/// letters, which is about right, and need no notion of a word.
pub(crate) fn measure(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).map(char::len_utf8).sum()
}

impl<'a> Tree<'a> {
    /// `here` is the page's URL, without a fragment.
    pub fn new(nodes: Vec<Node<'a>>, here: &str) -> Self {
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for index in (1..nodes.len()).rev() {
            let parent = nodes[index].parent;
            ends[parent] = ends[parent].max(ends[index]);
        }
        let mut tree = Self { nodes, ends, size: Vec::new(), linked: Vec::new(), lines: Vec::new() };
        let leaves = |href: &str| !href.strip_prefix(here).unwrap_or(href).starts_with('#');
        let in_link = tree.within(|_, node| node.tag == "a" && node.attribute("href").is_some_and(leaves));
        tree.size = tree.totals(|_, node| measure(&node.text));
        tree.linked = tree.totals(|index, node| if in_link[index] { measure(&node.text) } else { 0 });
        tree.lines = tree.find_lines();
        tree
    }

    fn find_lines(&self) -> Vec<Line> {
        let blocks = self.nearest(|_, node| node.block);
        let mut lines: Vec<Line> = Vec::new();
        let mut broken = true;
        for (index, node) in self.nodes.iter().enumerate() {
            broken |= node.block || node.tag == "br";
            if !node.tag.is_empty() || self.size[index] == 0 {
                continue;
            }
            let block = blocks[index].unwrap_or(0);
            match lines.last_mut() {
                Some(line) if !broken && line.block == block => line.nodes.end = index + 1,
                _ => lines.push(Line { block, nodes: index..index + 1 }),
            }
            broken = false;
        }
        lines
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.ends[index]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self.ends[index]).then_some(child);
        std::iter::successors(inside(index + 1), move |&child| inside(self.ends[child]))
    }

    /// The node's parent, its parent's, and so on up to the root.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&node| (node > 0).then(|| self.nodes[node].parent)).skip(1)
    }

    /// The runs of text in a range of nodes.
    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        range.filter(|&index| self.nodes[index].tag.is_empty())
    }

    /// The text of a range of nodes, on one line.
    pub fn text(&self, texts: impl Iterator<Item = usize>) -> String {
        let joined: String = texts.map(|index| &*self.nodes[index].text).collect();
        collapse_spaces(&joined)
    }

    /// For each node, the sum of `value` over its subtree.
    pub fn totals(&self, value: impl Fn(usize, &Node) -> usize) -> Vec<usize> {
        let mut totals: Vec<_> =
            self.nodes.iter().enumerate().map(|(index, node)| value(index, node)).collect();
        for index in (1..totals.len()).rev() {
            totals[self.nodes[index].parent] += totals[index];
        }
        totals
    }

    /// For each subtree, the size of its texts that pass `test`.
    pub fn text_totals(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        self.totals(|index, node| if node.tag.is_empty() && test(index) { self.size[index] } else { 0 })
    }

    /// For each node, whether anything in its subtree passes `test`.
    pub fn holding(&self, test: impl Fn(usize, &Node) -> bool) -> Vec<bool> {
        self.totals(|index, node| usize::from(test(index, node))).iter().map(|&count| count > 0).collect()
    }

    /// For each node, the nearest of itself and its ancestors that passes `test`.
    pub fn nearest(&self, test: impl Fn(usize, &Node) -> bool) -> Vec<Option<usize>> {
        let mut nearest = vec![None; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            nearest[index] = if test(index, node) { Some(index) } else { nearest[node.parent] };
        }
        nearest
    }

    /// For each node, whether it or an ancestor passes `test`.
    pub fn within(&self, test: impl Fn(usize, &Node) -> bool) -> Vec<bool> {
        let mut within = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            within[index] = within[node.parent] || test(index, node);
        }
        within
    }

    /// The deepest element that passes `test` and holds `percent` (over 50) of `totals`.
    pub fn narrowest(&self, totals: &[usize], percent: usize, test: impl Fn(&Node) -> bool) -> usize {
        let holds = |index: usize| totals[index] > 0 && totals[index] * 100 >= totals[0] * percent;
        (0..self.nodes.len()).rfind(|&index| holds(index) && test(&self.nodes[index])).unwrap_or(0)
    }

    /// Whether more than half of a subtree's text is in links.
    pub fn mostly_links(&self, index: usize) -> bool {
        self.linked[index] * 2 > self.size[index]
    }
}
