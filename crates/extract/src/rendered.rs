//! Builds this crate's tree from a snapshot, leaving out what is hidden or private.

use std::borrow::Cow;

use followspot_page::facts::{Display, Element, ElementFlags, Position, Rect, Text};
use followspot_page::snapshot::{NodeKind, Page, Snapshot};
use followspot_page::visibility::Hidden;
use followspot_text::unicode;

use crate::Redact;
use crate::tree::Node;

/// Two texts this far apart on a line read as two words, even with no space between them.
const WORD_GAP_PX: f32 = 3.0;

/// The nodes of a page that was walked with `all_elements`, under a root of their own.
pub(crate) fn nodes<'a>(snapshot: &'a Snapshot, redact: &Redact) -> Vec<Node<'a>> {
    let page = &snapshot.page;
    let mut nodes = vec![Node { tag: "html", block: true, ..Node::default() }];
    let mut new_indexes = vec![0; page.nodes.len()];
    let mut previous: Option<Rect> = None;
    for (index, source) in page.nodes.iter().enumerate() {
        let parent = source.parent.map_or(0, |parent| new_indexes[parent as usize]);
        let space = Node { parent, text: Cow::Borrowed(" "), ..Node::default() };
        let shows = snapshot.is_readable(index);
        match &source.kind {
            NodeKind::Element(element) => {
                new_indexes[index] = nodes.len();
                nodes.push(Node { parent, ..describe(page, index, element, snapshot.is_private(index)) });
            }
            NodeKind::Text(Text { text, rect, style, .. }) if shows => {
                if previous.zip(*rect).is_some_and(|(before, now)| are_apart(before, now))
                    && !text.starts_with(char::is_whitespace)
                    && is_inline_block_edge(page, index)
                {
                    nodes.push(space);
                }
                previous = *rect;
                let style = page.text_style(index, *style);
                nodes.push(Node {
                    parent,
                    text: match unicode::visible(text).0 {
                        Cow::Borrowed(text) => redact(text),
                        Cow::Owned(text) => redact(&text).into_owned().into(),
                    },
                    font_size: style.map_or(0.0, |style| style.size),
                    italic: style.is_some_and(|style| style.italic.is_some()),
                    preformatted: style.is_some_and(|style| style.pre),
                    ..Node::default()
                });
            }
            NodeKind::Space => nodes.push(space),
            NodeKind::Text(_) | NodeKind::Comment(_) | NodeKind::Gap(..) => {}
        }
    }
    nodes
}

fn describe<'a>(page: &'a Page, index: usize, element: &'a Element, private: bool) -> Node<'a> {
    // A link or an image that nobody can see is not listed. A link may have no box apart from its content, and
    // an image has no size until it loads.
    let seen = || {
        page.subtree(index).take(50).any(|inner| {
            matches!(page.nodes[inner].hidden, Hidden::VISIBLE | Hidden::TINY)
                && !matches!(page.nodes[inner].kind, NodeKind::Space)
        })
    };
    let attributes = element.attrs.iter().flatten().map(|(name, value)| (&**name, &**value));
    let attributes = attributes.filter(|(name, _)| !matches!(*name, "href" | "src") || !private && seen());
    let is_block = element.is_block() && !is_drop_cap(page, index, element);
    Node {
        tag: &element.tag,
        attributes: attributes.collect(),
        block: is_block || element.frame.is_some(),
        fixed: element.position() == Some(Position::Fixed),
        selected: element.is(ElementFlags::SELECTED),
        span: element.rect.map_or((0.0, 0.0), |rect| (rect.left(), rect.right())),
        ..Node::default()
    }
}

/// Whether an element is a paragraph's large first letter, which floats but belongs to its word.
fn is_drop_cap(page: &Page, index: usize, element: &Element) -> bool {
    let in_paragraph = || page.ancestors(index).take(2).any(|outer| page.tag(outer) == "p");
    let chars = |inner: usize| page.text(inner).map_or(0, |text| text.chars().take(3).count());
    &*element.tag == "span"
        && page.subtree(index).len() <= 3
        && (1..=2).contains(&page.subtree(index).map(chars).sum::<usize>())
        && in_paragraph()
}

fn are_apart(before: Rect, now: Rect) -> bool {
    now.left() - before.right() >= WORD_GAP_PX || now.top() >= before.bottom()
}

/// Whether a text is directly in an inline block, such as a button or a tag, or directly after one.
fn is_inline_block_edge(page: &Page, text: usize) -> bool {
    let is_inline_block =
        |index: usize| page.element(index).is_some_and(|element| element.display == Display::InlineBlock);
    [text, text.saturating_sub(1)].into_iter().any(|index| page.ancestors(index).take(2).any(is_inline_block))
}
