//! What a screenshot must cover.

use crate::facts::Element;
use crate::snapshot::{FieldValue, NodeId, Snapshot};

/// The fields with private values, and the texts and fields that hold a secret.
pub fn nodes_to_mask(snapshot: &Snapshot) -> Vec<NodeId> {
    let page = &snapshot.page;
    let holds_secret = |text: &str| snapshot.has_secrets() && snapshot.redacted(text) != text;
    let is_secret_text = |&at: &usize| page.text(at).is_some_and(holds_secret);
    let needs_mask = |FieldValue { index, value, .. }: &FieldValue| {
        let dotted = page.element(*index).and_then(|element| element.attr("type")) == Some("password");
        !dotted && !value.trim().is_empty() && (snapshot.private[*index] || holds_secret(value))
    };
    let mut nodes: Vec<_> = snapshot.fields().filter(needs_mask).map(|field| field.index).collect();
    // A secret that is spread over several texts is found in their innermost block.
    let is_block = |&at: &usize| page.element(at).is_some_and(Element::is_block);
    for block in page.all().filter(|at| snapshot.has_secrets() && is_block(at)).map(|at| page.subtree(at)) {
        if !block.clone().skip(1).any(|at| is_block(&at) || is_secret_text(&at))
            && holds_secret(&snapshot.raw_text(block.clone(), |_| true))
        {
            nodes.extend(block.filter(|&at| page.text(at).is_some()));
        }
    }
    nodes.extend(page.all().filter(is_secret_text));
    nodes.into_iter().filter_map(|index| page.node_id(index)).collect()
}
