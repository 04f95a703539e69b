//! Asks `dom_smoothie`, a port of Mozilla's Readability, where the article is.
//!
//! Its document is built node by node from the rendered tree, so nothing is parsed, and its answer
//! is read back as a set of our own text nodes.

use std::collections::HashMap;

use dom_query::Document;
use dom_smoothie::Readability;

use crate::tree::Tree;

/// Readability's work grows with the square of the nesting. Deeper elements are left out, and
/// their text goes to the ancestor at this depth.
const MAX_DEPTH: usize = 64;

/// For each node, whether it is text that Readability keeps.
pub(crate) fn readable(tree: &Tree) -> Vec<bool> {
    let mut kept = vec![false; tree.nodes.len()];
    let document = Document::from("<body></body>");
    let Some(body) = document.body().map(|body| body.id) else { return kept };
    let mut parents = vec![(body, 0); tree.nodes.len()];
    let mut texts = HashMap::new();
    for (index, node) in tree.nodes.iter().enumerate().skip(1) {
        let (parent, depth) = parents[node.parent];
        parents[index] = (parent, depth);
        if node.tag.is_empty() {
            let text = document.tree.new_text(&*node.text).id;
            document.tree.append_child_of(&parent, &text);
            texts.insert(text, index);
        } else if depth < MAX_DEPTH && !matches!(node.tag, "html" | "body") {
            // Readability drops frames, whose content it cannot see. Ours is in the tree.
            let element = document.tree.new_element(if node.tag == "iframe" { "div" } else { node.tag });
            for name in ["class", "id", "role", "href", "itemprop"] {
                if let Some(value) = node.attribute(name) {
                    element.set_attr(name, value);
                }
            }
            document.tree.append_child_of(&parent, &element.id);
            parents[index] = (element.id, depth + 1);
        }
    }

    let Ok(mut reader) = Readability::with_document(document, None, None) else { return kept };
    if reader.parse().is_ok() {
        for article in reader.doc.select_single("#readability-page-1").nodes() {
            for index in article.descendants_it().filter_map(|node| texts.get(&node.id)) {
                kept[*index] = true;
            }
        }
    }
    kept
}
