//! The short names by which a model points at elements.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::snapshot::{DocumentId, Identity, NodeId};

/// Written `e12`. A number is never given twice by one [`Refs`].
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
    /// It was given, and its document has gone.
    Stale,
    Unknown,
}

#[derive(Debug)]
struct Entry {
    target: NodeId,
    purpose: RefUse,
    /// A hash of the name under which the model last saw it.
    seen_as: Option<Identity>,
}

#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
    documents: HashSet<DocumentId>,
    entries: HashMap<Ref, Entry>,
    by_target: HashMap<(NodeId, RefUse), Ref>,
}

impl Refs {
    pub fn assign(&mut self, target: NodeId, purpose: RefUse) -> Ref {
        *self.by_target.entry((target, purpose)).or_insert_with(|| {
            self.last += 1;
            self.documents.insert(target.document);
            self.entries.insert(Ref(self.last), Entry { target, purpose, seen_as: None });
            Ref(self.last)
        })
    }

    pub fn lookup(&self, name: Ref) -> RefLookup {
        match self.entries.get(&name) {
            Some(entry) => RefLookup::Found(entry.target, entry.purpose),
            None if (1..=self.last).contains(&name.0) => RefLookup::Stale,
            None => RefLookup::Unknown,
        }
    }

    pub fn mark_shown(&mut self, name: Ref, seen_as: Identity) {
        if let Some(entry) = self.entries.get_mut(&name) {
            entry.seen_as = Some(seen_as);
        }
    }

    pub(crate) fn was_shown(&self, name: Ref) -> bool {
        self.entries.get(&name).is_some_and(|entry| entry.seen_as.is_some())
    }

    /// Whether the element has another name than when the model saw it, as a recycled row of a
    /// virtual list does. It says so once, so that a ticking label can still be clicked.
    pub fn was_renamed(&mut self, name: Ref, now: Identity) -> bool {
        self.entries
            .get_mut(&name)
            .and_then(|entry| entry.seen_as.take())
            .is_some_and(|seen_as| seen_as.differs(now))
    }

    /// Frees the refs of documents that have gone.
    pub fn retain(&mut self, alive: &HashSet<DocumentId>) {
        if !self.documents.is_subset(alive) {
            self.documents.retain(|document| alive.contains(document));
            self.entries.retain(|_, entry| alive.contains(&entry.target.document));
            self.by_target.retain(|(target, _), _| alive.contains(&target.document));
        }
    }
}
