//! One flat tree over every frame of a page, with the visibility of each node.

use std::collections::HashMap;
use std::ops::Range;

use super::backdrop;
use crate::facts::{DocumentInfo, Element, Facts, Text, TextStyle};
use crate::visibility::{Hidden, Inherited, ParsedTextStyle, Placement};

/// Identifies a document for its whole life. The driver never reuses a number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DocumentId(pub u32);

/// An element or a text: its document, and the id that the page script gave it there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub document: DocumentId,
    pub id: u32,
}

/// The walk of one frame.
#[derive(Debug, Clone, Default)]
pub struct FrameFacts {
    pub document: DocumentId,
    pub facts: Facts,
}

/// The document of one frame.
#[derive(Debug)]
pub struct Document {
    pub id: DocumentId,
    pub info: DocumentInfo,
    pub text_styles: Vec<TextStyle>,
    /// Its nodes, with those of the frames in it.
    pub nodes: Range<usize>,
}

/// Where a skipped part of the document lies, relative to the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GapSide {
    Above,
    Below,
    Anywhere,
}

#[derive(Debug)]
pub enum NodeKind {
    Element(Box<Element>),
    Text(Text),
    Comment(String),
    /// Collapsible white space.
    Space,
    /// Something that the walk skipped, with the id of its first node or 0.
    Gap(GapSide, u32),
}

/// A node comes before its descendants. A frame's nodes are children of its element.
#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub parent: Option<u32>,
    /// The index just past its last descendant.
    pub end: u32,
    /// An index into [`Page::documents`].
    pub document: u16,
    /// For an element, this describes its own box. Its descendants are checked separately.
    pub hidden: Hidden,
    pub placement: Placement,
}

impl Node {
    pub fn on_screen(&self) -> bool {
        self.placement == Placement::OnScreen
    }
}

/// A page's nodes in document order. Other modules refer to a node by its index here.
#[derive(Debug, Default)]
pub struct Page {
    pub nodes: Vec<Node>,
    /// The top document comes first.
    pub documents: Vec<Document>,
}

/// Deeper than the page script ever goes, frames included.
const MAX_DEPTH: usize = 4000;

impl Page {
    /// Joins the top document with its frames, which are keyed by CDP frame id.
    pub fn new(top: FrameFacts, mut frames: HashMap<String, FrameFacts>) -> Self {
        let mut page = Self::default();
        page.nodes.reserve(top.facts.order.len().saturating_sub(top.facts.elements.len()));
        page.append(top, None, 0, &mut frames);
        backdrop::recheck_contrast(&mut page);
        page
    }

    fn append(
        &mut self,
        frame: FrameFacts,
        owner: Option<(u32, &Inherited)>,
        depth: usize,
        frames: &mut HashMap<String, FrameFacts>,
    ) {
        let Ok(document) = u16::try_from(self.documents.len()) else { return };
        let Facts { info, order, elements, texts, text_styles, gaps, .. } = frame.facts;
        let root = Inherited::of_document(&info, owner.map(|(_, inherited)| inherited));
        let styles: Vec<_> = text_styles.iter().map(ParsedTextStyle::new).collect();
        let start = self.nodes.len();
        self.documents.push(Document { id: frame.document, info, text_styles, nodes: start..start });

        let (mut elements, mut texts, mut gaps) = (elements.into_iter(), texts.into_iter(), gaps.into_iter());
        let mut open: Vec<(u32, Inherited)> = Vec::new();
        for step in order.bytes() {
            let Ok(index) = u32::try_from(self.nodes.len()) else { break };
            let (parent, inherited) = match open.last() {
                Some((parent, inherited)) => (Some(*parent), inherited),
                None => (owner.map(|(parent, _)| parent), &root),
            };
            let unplaced = (inherited.hidden, Placement::Elsewhere);
            let end = index + 1;
            let node = |kind, (hidden, placement)| Node { kind, parent, end, document, hidden, placement };
            let mut gap = |side| node(NodeKind::Gap(side, gaps.next().unwrap_or(0)), unplaced);
            match step {
                b'(' if depth + open.len() < MAX_DEPTH => {
                    let Some(element) = elements.next() else { break };
                    let inner = inherited.enter(&element);
                    let frame = element.frame.as_deref().and_then(|id| frames.remove(id));
                    let visibility = inherited.check_box(&element, &inner);
                    self.nodes.push(node(NodeKind::Element(element), visibility));
                    if let Some(frame) = frame {
                        let through = inner.through_frame(visibility);
                        self.append(frame, Some((index, &through)), depth + open.len() + 40, frames);
                    }
                    open.push((index, inner));
                }
                b')' => open.pop().into_iter().for_each(|(index, _)| self.close(index)),
                b't' => {
                    let Some(text) = texts.next() else { break };
                    let visibility = inherited.check_text(&text, styles.get(text.style as usize));
                    self.nodes.push(node(NodeKind::Text(text), visibility));
                }
                b'c' => {
                    let Some(Text { text: comment, .. }) = texts.next() else { break };
                    let visibility = (Hidden::UNRENDERED, Placement::Elsewhere);
                    self.nodes.push(node(NodeKind::Comment(comment), visibility));
                }
                b' ' => self.nodes.push(node(NodeKind::Space, unplaced)),
                b'^' => self.nodes.push(gap(GapSide::Above)),
                b'v' => self.nodes.push(gap(GapSide::Below)),
                b'?' => self.nodes.push(gap(GapSide::Anywhere)),
                _ => break,
            }
        }
        for (index, _) in open {
            self.close(index);
        }
        self.documents[usize::from(document)].nodes.end = self.nodes.len();
    }

    fn close(&mut self, index: u32) {
        self.nodes[index as usize].end = u32::try_from(self.nodes.len()).unwrap_or(u32::MAX);
    }

    pub fn element(&self, index: usize) -> Option<&Element> {
        match &self.nodes.get(index)?.kind {
            NodeKind::Element(element) => Some(element),
            _ => None,
        }
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = (usize, &Element)> {
        (0..self.nodes.len()).filter_map(|index| Some((index, self.element(index)?)))
    }

    /// The indexes of all nodes.
    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    /// An element's tag name; empty for any other node.
    pub fn tag(&self, index: usize) -> &str {
        self.element(index).map_or("", |element| &element.tag)
    }

    /// The content of a text node, whether or not it may be shown.
    pub fn text(&self, index: usize) -> Option<&str> {
        if let NodeKind::Text(text) = &self.nodes[index].kind { Some(&text.text) } else { None }
    }

    pub fn is_visible(&self, index: usize) -> bool {
        self.nodes[index].hidden.is_visible()
    }

    /// The node and all that is in it.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end as usize
    }

    /// The elements above a node, nearest first, through frames.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = |index: usize| self.nodes[index].parent.map(|parent| parent as usize);
        std::iter::successors(parent(index), move |&at| parent(at))
    }

    pub fn ancestor_elements(&self, index: usize) -> impl Iterator<Item = &Element> {
        self.ancestors(index).filter_map(|at| self.element(at))
    }

    pub fn document_of(&self, index: usize) -> &Document {
        &self.documents[usize::from(self.nodes[index].document)]
    }

    pub fn text_style(&self, index: usize, style: u32) -> Option<&TextStyle> {
        self.document_of(index).text_styles.get(style as usize)
    }

    /// The id by which the page script knows this node, if it has one.
    pub fn node_id(&self, index: usize) -> Option<NodeId> {
        let id = match &self.nodes[index].kind {
            NodeKind::Element(element) => element.id?,
            NodeKind::Text(Text { id, .. }) | NodeKind::Gap(_, id) => *id,
            NodeKind::Comment(_) | NodeKind::Space => return None,
        };
        (id != 0).then(|| NodeId { document: self.document_of(index).id, id })
    }

    /// The document that a frame element holds, if it was walked.
    pub fn framed(&self, index: usize) -> Option<&Document> {
        let inner = self.nodes.get(index + 1).filter(|_| self.subtree(index).len() > 1)?;
        (inner.document != self.nodes[index].document).then(|| self.document_of(index + 1))
    }
}
