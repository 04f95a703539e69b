//! Change reports: how the lines in the viewport differ before and after an action.

use std::collections::HashMap;
use std::hash::Hash;

use followspot_text::unicode;

use super::describe::and_more;
use super::layout::{is_placed, pixels};
use super::lines::Line;
use super::outline::{Detail, Outliner};
use super::read::omissions;
use crate::model_text::{self, note};
use crate::refs::{Ref, RefUse, Refs};
use crate::snapshot::{NodeId, Snapshot};

const MAX_CHARS: usize = 2000;
pub(super) const MAX_LINE_CHARS: usize = 700;
const MAX_GONE_NAMED: usize = 3;

/// The outline of a snapshot of the viewport.
#[derive(Debug, Default)]
pub struct ViewportOutline {
    lines: Vec<Line>,
    modal: bool,
    omissions: Vec<String>,
    /// The control whose value the lines leave out.
    edited: Option<Ref>,
}

/// The lines of `ours` that `theirs` lacks, counting repeats.
fn missing<'a, K: Eq + Hash>(
    ours: impl IntoIterator<Item = &'a Line>,
    theirs: impl IntoIterator<Item = &'a Line>,
    key: impl Fn(&'a Line) -> K,
) -> Vec<&'a Line> {
    let mut counts: HashMap<K, usize> = HashMap::new();
    for line in theirs {
        *counts.entry(key(line)).or_default() += 1;
    }
    let is_new = |line: &&'a Line| match counts.get_mut(&key(line)) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    ours.into_iter().filter(is_new).collect()
}

/// The part of `ours` in which lines that both sides have are in a different order, as after a sort.
fn reordered<'a>(ours: &'a [Line], theirs: &[Line]) -> Option<&'a [Line]> {
    let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
    for (side, lines) in [ours, theirs].into_iter().enumerate() {
        for line in lines {
            counts.entry(&line.text).or_default()[side] += 1;
        }
    }
    let is_shared = |line: &&Line| counts[&*line.text] == [1, 1];
    let shared = ours.iter().enumerate().filter(|(_, line)| is_shared(line));
    let pairs = shared.zip(theirs.iter().filter(is_shared));
    let mut moved = pairs.filter(|((_, now), was)| now.text != was.text).map(|((at, _), _)| at);
    Some(&ours[moved.next()?..=moved.last()?])
}

/// Sorts the rows of virtual lists from top to bottom. They are placed by coordinates, in any DOM order.
fn sort_placed_rows(snapshot: &Snapshot, lines: &mut [Line]) {
    let page = &snapshot.page;
    // The rows of one list have the same parent, left edge and width.
    let list_and_top = |line: &Line| {
        let first = line.first.filter(|_| !line.is_delimiter)?;
        let mut lineage = std::iter::once(first).chain(page.ancestors(first));
        let row = lineage.find(|&at| page.element(at).is_some_and(is_placed))?;
        let [left, top, width, _] = pixels(page.element(row)?.rect?);
        Some(((page.nodes[row].parent, left, width), top))
    };
    let list = |line: &Line| list_and_top(line).map(|(list, _)| list);
    for rows in lines.chunk_by_mut(|a, b| list(a) == list(b)) {
        rows.sort_by_cached_key(|line| list_and_top(line).map(|(_, top)| top));
    }
}

/// The lines that fit, as model text. Marks their refs as shown.
fn list(lines: &[&Line], refs: &mut Refs) -> String {
    let mut text = String::new();
    for (count, line) in lines.iter().enumerate() {
        if text.len() > MAX_CHARS {
            let more = format!("{} more lines; read the page for them.", lines.len() - count);
            return format!("{text}\n{}", note(more));
        }
        text.push_str(if line.continues && count > 0 { "" } else { "\n" });
        let kept = model_text::shorten(&line.text, MAX_LINE_CHARS);
        text.push_str(&kept);
        for &(ref_id, identity) in &line.controls {
            if kept == line.text || kept.contains(&model_text::reference(ref_id)) {
                refs.mark_shown(ref_id, identity);
            }
        }
    }
    text
}

impl ViewportOutline {
    /// The value of `edited` is left out, so that a change to it alone is not reported.
    pub fn new(snapshot: &Snapshot, refs: &mut Refs, edited: Option<NodeId>) -> Self {
        let mut outliner = Outliner::new(snapshot, refs, Detail::All);
        outliner.edited = edited;

        let mut lines = outliner.run(snapshot.page.all(), None);
        lines.retain(|line| line.gap.is_none());
        sort_placed_rows(snapshot, &mut lines);
        lines.sort_by_key(|line| line.blocked);
        let modal = lines.iter().any(|line| line.blocked);
        let edited = edited.map(|id| refs.assign(id, RefUse::Action));
        Self { lines, modal, omissions: omissions(snapshot, snapshot.page.all()), edited }
    }

    /// Every line, as model text, for a page that has just loaded.
    pub fn render(&self, refs: &mut Refs) -> String {
        let lines: Vec<_> = self.lines.iter().filter(|line| !line.blocked).collect();
        let mut text = list(&lines, refs);
        let blocked = self.modal.then(|| note("The rest of the page is behind a dialog or overlay."));
        for note in blocked.iter().chain(&self.omissions) {
            text = format!("{text}\n{note}");
        }
        text
    }

    /// What differs from `before`, as model text; `None` if nothing does.
    pub fn changes_since(&self, before: &Self, refs: &mut Refs) -> Option<String> {
        // The model has not seen a page that loaded behind an overlay, so report it when the overlay closes.
        let (front, behind) = before.lines.split_at(before.lines.partition_point(|line| !line.blocked));
        let unseen = !self.modal
            && !behind.iter().flat_map(|line| &line.controls).any(|(ref_id, _)| refs.was_shown(*ref_id));
        let mut added = missing(&self.lines, if unseen { front } else { &before.lines }, |line| &line.text);
        let mut gone = missing(&before.lines, &self.lines, |line| &line.text);
        // A control that is still there has only changed, and its new line says how.
        let is_shown =
            |ref_id| self.lines.iter().flat_map(|line| &line.controls).any(|(shown, _)| *shown == ref_id);
        gone.retain(|line| {
            !line.is_delimiter && !line.controls.first().is_some_and(|(ref_id, _)| is_shown(*ref_id))
        });
        // A line that was built again has only changed its refs, or its bullet.
        let gone = missing(gone, added.iter().copied(), |line| {
            unicode::one_line(&model_text::strip(&line.text)).trim_start_matches("- ").to_owned()
        });
        if added.iter().all(|line| line.is_delimiter) {
            added.clear();
        }
        let mut parts = Vec::new();
        match (before.modal, self.modal) {
            (false, true) => parts.push("A dialog or overlay now blocks the rest of the page.".to_owned()),
            (true, false) => parts.push("The dialog or overlay has closed.".to_owned()),
            _ => {}
        }
        // Blocked lines are sorted last, which must not count as a reordering.
        let moved =
            reordered(&self.lines, &before.lines).filter(|_| self.modal == before.modal).unwrap_or_default();
        added.retain(|line| !moved.as_ptr_range().contains(&std::ptr::from_ref(line)));
        if !added.is_empty() {
            parts.push(format!("Now showing:{}", list(&added, refs)));
        }
        if !moved.is_empty() {
            parts.push(format!("In a new order:{}", list(&moved.iter().collect::<Vec<_>>(), refs)));
        }
        let mut listed = added.iter().copied().chain(moved).flat_map(|line| &line.controls);
        if let Some((edited, _)) = listed.find(|(ref_id, _)| Some(*ref_id) == self.edited) {
            parts.push(note(format!(
                "The value of {} is left out of this list.",
                model_text::reference(*edited)
            )));
        }
        if !gone.is_empty() && (self.modal || !before.modal) {
            let named: Vec<_> =
                gone.iter().take(MAX_GONE_NAMED).map(|line| without_refs(&line.text)).collect();
            let more = and_more(gone.len() - named.len(), " lines");
            parts.push(format!("No longer showing: {}{more}", named.join("; ")));
        }
        if !parts.is_empty() {
            parts.extend(self.omissions.iter().filter(|note| !before.omissions.contains(note)).cloned());
        }
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

/// A short form of a line that has gone, whose refs would only mislead.
fn without_refs(line: &str) -> String {
    let line = unicode::one_line(&model_text::strip(line));
    // A control's long name must not crowd out the text that tells one row from another.
    let shorten_name = |(at, part)| unicode::shorten(part, if at % 2 == 1 { 30 } else { 80 });
    unicode::shorten(&line.split('"').enumerate().map(shorten_name).collect::<Vec<_>>().join("\""), 80)
        .into_owned()
}
