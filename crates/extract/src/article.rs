//! Finds an article's body: the element that holds it, less the boilerplate inside that element.
//!
//! Readability's own answer has nearly all of an article, but also its captions, bylines and
//! teasers, and it loses embedded quotations. So it only says where the prose is.

use std::collections::HashMap;

use crate::names::Hints;
use crate::tree::{Line, Node, Tree};
use crate::{locate, whole};

/// The least text that counts as a paragraph of prose.
pub(crate) const PARAGRAPH: usize = 50;

/// The share of the prose, in percent, that the body's element must hold.
const BODY_SHARE: usize = 90;

/// How many levels up the body may be widened.
const MAX_WIDENING: usize = 4;

/// Where an article is.
pub(crate) struct Body {
    pub root: usize,
    /// For each node, whether it is in the body and is no boilerplate.
    pub keep: Vec<bool>,
    /// How much prose was found.
    pub prose: usize,
}

impl Body {
    pub fn find(tree: &Tree, hints: &[Hints]) -> Self {
        let mut readable = locate::readable(tree);
        let boilerplate = boilerplate(tree, hints, &prose(tree, &readable));
        for (readable, boilerplate) in readable.iter_mut().zip(&boilerplate) {
            *readable &= !boilerplate;
        }
        let prose = prose(tree, &readable);
        let root = widen(tree, &boilerplate, tree.narrowest(&prose, BODY_SHARE, whole::is_container));
        let inside = tree.subtree(root);
        let keep =
            boilerplate.iter().enumerate().map(|(index, out)| !out && inside.contains(&index)).collect();
        Self { root, keep, prose: prose[root] }
    }
}

/// Whether the part of a line that `counts` is a paragraph, and not a label or a link.
pub(crate) fn is_prose(tree: &Tree, line: &Line, counts: impl Fn(usize) -> bool) -> bool {
    let texts = tree.texts(line.nodes.clone()).filter(|&index| counts(index));
    let size: usize = texts.clone().map(|index| tree.size[index]).sum();
    size >= PARAGRAPH && texts.map(|index| tree.linked[index]).sum::<usize>() * 10 < size * 6
}

/// For each subtree, how much of its `readable` text is in paragraphs, table cells and list items.
fn prose(tree: &Tree, readable: &[bool]) -> Vec<usize> {
    let mut counted = vec![false; readable.len()];
    for line in &tree.lines {
        let is_data =
            matches!(tree.nodes[line.block].tag, "td" | "li" | "pre") && tree.linked[line.block] == 0;
        if is_data || is_prose(tree, line, |index| readable[index]) {
            counted[line.nodes.clone()].copy_from_slice(&readable[line.nodes.clone()]);
        }
    }
    tree.text_totals(|index| counted[index])
}

/// For each node, whether it is boilerplate in or around an article. An element that holds most of the prose is
/// kept, whatever its tag or class.
fn boilerplate(tree: &Tree, hints: &[Hints], prose: &[usize]) -> Vec<bool> {
    let holds_data = tree.holding(|_, node| matches!(node.tag, "table" | "pre" | "blockquote"));
    let is_minor = |index: usize| prose[index] * 2 <= prose[0];
    // In a table of figures or a quotation, `date` and `author` name the content.
    let in_data = tree.within(|index, node| matches!(node.tag, "tr" | "blockquote") && is_minor(index));
    let blocks = tree.nearest(|_, node| node.block);
    let named = |index: usize, node: &Node| {
        let hints = hints[index];
        let in_sentence = !node.block
            && tree.size[index] < 60
            && tree.size[blocks[index].unwrap_or(0)] > tree.size[index] + PARAGRAPH;
        !hints.is_empty()
            && !in_data[index]
            && (!in_sentence || hints.intersects(Hints::MEDIA | Hints::POPUP))
    };
    tree.within(|index, node| {
        let by_kind = match node.tag {
            "figure" => !holds_data[index],
            "footer" => !in_data[index],
            "header" | "aside" | "figcaption" | "button" | "form" | "label" => true,
            _ => node.fixed || whole::is_landmark(node),
        };
        index > 0 && is_minor(index) && (by_kind || named(index, node))
    })
}

/// Widens the body to ancestors that hold paragraphs of the same template: an article that advertisements split
/// into chunks may have a short first or last chunk.
fn widen(tree: &Tree, boilerplate: &[bool], start: usize) -> usize {
    let template = |line: &Line| {
        let block = &tree.nodes[line.block];
        let parent = &tree.nodes[block.parent];
        (block.tag, block.attribute("class"), parent.tag, parent.attribute("class"))
    };
    let paragraphs = || tree.lines.iter().filter(|line| is_prose(tree, line, |index| !boilerplate[index]));
    let inside = |line: &Line, root: usize| tree.subtree(root).contains(&line.nodes.start);

    let mut counts = HashMap::new();
    for line in paragraphs().filter(|line| inside(line, start)) {
        *counts.entry(template(line)).or_insert(0) += 1;
    }
    let usual = counts.into_iter().max_by_key(|&(template, count)| (count, template));
    // A bare paragraph in a bare `div` is like any other on the page.
    let Some((usual, _)) =
        usual.filter(|((_, own, tag, outer), _)| own.or(*outer).is_some() || *tag == "section")
    else {
        return start;
    };
    let alike: Vec<_> = paragraphs().filter(|line| template(line) == usual).collect();

    let (mut root, mut reached) = (start, start);
    for ancestor in tree.ancestors(start).take(MAX_WIDENING) {
        if tree.nodes[reached].tag == "article" {
            break;
        }
        if alike.iter().any(|line| inside(line, ancestor) && !inside(line, root)) {
            root = ancestor;
        }
        reached = ancestor;
    }
    root
}
