//! What a screenshot must cover.

use crate::facts::{Element, Text};
use crate::snapshot::{FieldValue, NodeId, NodeKind, Snapshot};

/// What a capture must paint over: private values, and texts and values that hold a secret.
pub fn nodes_to_mask(snapshot: &Snapshot) -> Vec<NodeId> {
    let holds_secret = |text: &str| snapshot.has_secrets() && snapshot.redacted(text) != text;
    let shown = |field: &FieldValue| {
        let dotted =
            snapshot.page.element(field.index).and_then(|element| element.attr("type")) == Some("password");
        !dotted
            && !field.value.trim().is_empty()
            && (snapshot.private[field.index] || holds_secret(&field.value))
    };
    let mut nodes: Vec<_> = snapshot.fields().filter(shown).map(|field| field.index).collect();
    for (index, element) in snapshot.page.elements().filter(|_| snapshot.has_secrets()) {
        let subtree = snapshot.page.subtree(index);
        let mut texts =
            subtree.clone().filter(|&at| matches!(snapshot.page.nodes[at].kind, NodeKind::Text(_)));
        // The innermost block catches a secret that is spread over several texts.
        if element.is_block()
            && !subtree.clone().skip(1).any(|at| snapshot.page.element(at).is_some_and(Element::is_block))
        {
            let whole = holds_secret(&snapshot.raw_text(subtree, |_| true));
            let single = |at: usize| holds_secret(&snapshot.raw_text(at..at + 1, |_| true));
            if whole && !texts.clone().any(single) {
                nodes.extend(&mut texts);
            }
        }
    }
    nodes.extend((0..snapshot.page.nodes.len()).filter(
        |&at| matches!(&snapshot.page.nodes[at].kind, NodeKind::Text(Text { text, .. }) if holds_secret(text)),
    ));
    nodes.into_iter().filter_map(|index| snapshot.page.node_id(index)).collect()
}
