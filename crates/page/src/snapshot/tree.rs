//! One flat tree over every frame of a page, with a verdict on what a person can see of it.

use std::collections::HashMap;
use std::ops::Range;

use super::backdrop;
use crate::facts::{DocumentInfo, Element, Facts, Text, TextStyle};
use crate::visibility::{Hidden, Inherited, ParsedTextStyle, Placement};

/// Names one document for its whole life. The driver never gives a number twice.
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

#[derive(Debug)]
pub struct Document {
    pub id: DocumentId,
    pub info: DocumentInfo,
    pub text_styles: Vec<TextStyle>,
    /// Its nodes, with those of the frames in it.
    pub nodes: Range<usize>,
}

/// Where a skipped stretch of the document lies.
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

/// Nodes stand in document order, each before all that is in it. A frame's are in its element.
#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub parent: Option<u32>,
    /// The index just past its last descendant.
    pub end: u32,
    /// An index into [`Page::documents`].
    pub document: u16,
    /// For an element this is about its own box; what is in it has verdicts of its own.
    pub hidden: Hidden,
    pub placement: Placement,
}

impl Node {
    pub fn on_screen(&self) -> bool {
        self.placement == Placement::OnScreen
    }
}

#[derive(Debug, Default)]
pub struct Page {
    pub nodes: Vec<Node>,
    /// The top document comes first.
    pub documents: Vec<Document>,
}

/// Deeper than the page script ever goes, frames included.
const MAX_DEPTH: usize = 4000;

impl Page {
    /// Joins the top document with its frames, which are keyed by the protocol's frame id.
    pub fn new(top: FrameFacts, mut frames: HashMap<String, FrameFacts>) -> Self {
        let mut page = Self::default();
        page.nodes.reserve(top.facts.order.len().saturating_sub(top.facts.elements.len()));
        page.append(top, None, 0, &mut frames);
        backdrop::rescue(&mut page);
        page
    }

    fn append(
        &mut self,
        walked: FrameFacts,
        owner: Option<(u32, &Inherited)>,
        depth: usize,
        frames: &mut HashMap<String, FrameFacts>,
    ) {
        let Ok(document) = u16::try_from(self.documents.len()) else { return };
        let Facts { info, order, elements, texts, text_styles, gaps, .. } = walked.facts;
        let root = Inherited::of_document(&info, owner.map(|(_, inherited)| inherited));
        let styles: Vec<_> = text_styles.iter().map(ParsedTextStyle::new).collect();
        let start = self.nodes.len();
        self.documents.push(Document { id: walked.document, info, text_styles, nodes: start..start });

        let (mut elements, mut texts, mut gaps) = (elements.into_iter(), texts.into_iter(), gaps.into_iter());
        let mut open: Vec<(u32, Inherited)> = Vec::new();
        for step in order.bytes() {
            let Ok(index) = u32::try_from(self.nodes.len()) else { break };
            let (parent, inherited) = match open.last() {
                Some((parent, inherited)) => (Some(*parent), inherited),
                None => (owner.map(|(parent, _)| parent), &root),
            };
            let node = |kind, (hidden, placement)| Node {
                kind,
                parent,
                end: index + 1,
                document,
                hidden,
                placement,
            };
            match step {
                b'(' if depth + open.len() < MAX_DEPTH => {
                    let Some(element) = elements.next() else { break };
                    let inner = inherited.enter(&element);
                    let frame = element.frame.as_deref().and_then(|id| frames.remove(id));
                    let verdict = inherited.judge_box(&element, &inner);
                    self.nodes.push(node(NodeKind::Element(element), verdict));
                    if let Some(frame) = frame {
                        let through = inner.through_frame(verdict);
                        self.append(frame, Some((index, &through)), depth + open.len() + 40, frames);
                    }
                    open.push((index, inner));
                }
                b')' => self.close(open.pop().map(|(index, _)| index)),
                b't' => {
                    let Some(text) = texts.next() else { break };
                    let verdict = inherited.judge_text(&text, styles.get(text.style as usize));
                    self.nodes.push(node(NodeKind::Text(text), verdict));
                }
                b'c' => {
                    let Some(Text { text: comment, .. }) = texts.next() else { break };
                    self.nodes
                        .push(node(NodeKind::Comment(comment), (Hidden::UNRENDERED, Placement::Elsewhere)));
                }
                b' ' => self.nodes.push(node(NodeKind::Space, (inherited.hidden(), Placement::Elsewhere))),
                b'^' | b'v' | b'?' => {
                    let side = match step {
                        b'^' => GapSide::Above,
                        b'v' => GapSide::Below,
                        _ => GapSide::Anywhere,
                    };
                    self.nodes.push(node(
                        NodeKind::Gap(side, gaps.next().unwrap_or(0)),
                        (inherited.hidden(), Placement::Elsewhere),
                    ));
                }
                _ => break,
            }
        }
        for (index, _) in open {
            self.close(Some(index));
        }
        self.documents[usize::from(document)].nodes.end = self.nodes.len();
    }

    fn close(&mut self, open: Option<u32>) {
        if let Some(index) = open {
            self.nodes[index as usize].end = u32::try_from(self.nodes.len()).unwrap_or(u32::MAX);
        }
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

    /// The node and all that is in it.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end as usize
    }

    /// The elements above a node, nearest first, through frames.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = |index: usize| self.nodes[index].parent.map(|parent| parent as usize);
        std::iter::successors(parent(index), move |&at| parent(at))
    }

    pub fn document_of(&self, index: usize) -> &Document {
        &self.documents[usize::from(self.nodes[index].document)]
    }

    pub fn text_style(&self, index: usize, text_style: u32) -> Option<&TextStyle> {
        self.document_of(index).text_styles.get(text_style as usize)
    }

    /// What names this node to the page script, if it has an id.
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
