//! Refs: the short ids by which a model points at nodes.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::snapshot::{DocumentId, Identity, NodeId};

/// Written `e12`. One [`Refs`] never reuses a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ref(u32);

impl Ref {
    /// Reads `e12`, also with the brackets that results put around it.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('[').trim_end_matches(']').strip_prefix('e')?;
        digits.parse().ok().filter(|_| !digits.starts_with('+')).map(Self)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

/// What a ref may be used for. The SDK's rule is that a scope's ref authorises no action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RefUse {
    Action,
    Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefLookup {
    Found(NodeId, RefUse),
    /// It was assigned, but its document has gone.
    Stale,
    Unknown,
}

#[derive(Debug)]
struct Entry {
    node: NodeId,
    purpose: RefUse,
    /// Its identity when the model last saw it.
    seen_as: Option<Identity>,
}

/// The refs that one driver has handed out.
#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
    documents: HashSet<DocumentId>,
    entries: HashMap<Ref, Entry>,
    by_node: HashMap<(NodeId, RefUse), Ref>,
}

impl Refs {
    /// The node's ref, which is created on first use.
    pub fn assign(&mut self, node: NodeId, purpose: RefUse) -> Ref {
        *self.by_node.entry((node, purpose)).or_insert_with(|| {
            self.last += 1;
            self.documents.insert(node.document);
            self.entries.insert(Ref(self.last), Entry { node, purpose, seen_as: None });
            Ref(self.last)
        })
    }

    pub fn lookup(&self, ref_id: Ref) -> RefLookup {
        match self.entries.get(&ref_id) {
            Some(entry) => RefLookup::Found(entry.node, entry.purpose),
            None if (1..=self.last).contains(&ref_id.0) => RefLookup::Stale,
            None => RefLookup::Unknown,
        }
    }

    /// Records what the model was told that a ref is.
    pub fn mark_shown(&mut self, ref_id: Ref, seen_as: Identity) {
        if let Some(entry) = self.entries.get_mut(&ref_id) {
            entry.seen_as = Some(seen_as);
        }
    }

    pub(crate) fn was_shown(&self, ref_id: Ref) -> bool {
        self.entries.get(&ref_id).is_some_and(|entry| entry.seen_as.is_some())
    }

    /// Whether the element's identity has changed since the model saw it, as that of a recycled row of a
    /// virtual list does. This is reported once, so that a label that keeps changing can still be clicked.
    pub fn was_renamed(&mut self, ref_id: Ref, now: Identity) -> bool {
        self.entries
            .get_mut(&ref_id)
            .and_then(|entry| entry.seen_as.take())
            .is_some_and(|seen_as| seen_as.differs(now))
    }

    /// Frees the refs of documents that have gone.
    pub fn retain(&mut self, alive: &HashSet<DocumentId>) {
        if !self.documents.is_subset(alive) {
            self.documents.retain(|document| alive.contains(document));
            self.entries.retain(|_, entry| alive.contains(&entry.node.document));
            self.by_node.retain(|(node, _), _| alive.contains(&node.document));
        }
    }
}
