//! The short names by which a model points at elements.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::model::{DocumentId, Target};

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
pub enum Use {
    Action,
    Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lookup {
    Found(Target, Use),
    /// It was given, and its document has gone.
    Stale,
    Unknown,
}

#[derive(Debug)]
struct Entry {
    target: Target,
    purpose: Use,
    /// A hash of the name under which the model last saw it.
    seen_as: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
    documents: HashSet<DocumentId>,
    entries: HashMap<Ref, Entry>,
    by_target: HashMap<(Target, Use), Ref>,
}

impl Refs {
    pub fn of(&mut self, target: Target, purpose: Use) -> Ref {
        *self.by_target.entry((target, purpose)).or_insert_with(|| {
            self.last += 1;
            self.documents.insert(target.document);
            self.entries.insert(Ref(self.last), Entry { target, purpose, seen_as: None });
            Ref(self.last)
        })
    }

    pub fn lookup(&self, name: Ref) -> Lookup {
        match self.entries.get(&name) {
            Some(entry) => Lookup::Found(entry.target, entry.purpose),
            None if (1..=self.last).contains(&name.0) => Lookup::Stale,
            None => Lookup::Unknown,
        }
    }

    pub fn show(&mut self, name: Ref, seen_as: u32) {
        if let Some(entry) = self.entries.get_mut(&name) {
            entry.seen_as = Some(seen_as);
        }
    }

    pub(crate) fn was_shown(&self, name: Ref) -> bool {
        self.entries.get(&name).is_some_and(|entry| entry.seen_as.is_some())
    }

    /// Whether the element has another name than when the model saw it, as a recycled row of a
    /// virtual list does. It says so once, so that a ticking label can still be clicked.
    pub fn was_renamed(&mut self, name: Ref, now: u32) -> bool {
        self.entries
            .get_mut(&name)
            .and_then(|entry| entry.seen_as.take())
            .is_some_and(|seen_as| crate::control::differ(seen_as, now))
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
