//! What an action changed: the lines on screen after it that were not there before.

use std::collections::HashMap;

use followspot_text::unicode;

use super::lines::Line;
use super::outline::{Detail, Outliner};
use super::read::omissions;
use crate::model_text::{self, note};
use crate::refs::Refs;
use crate::snapshot::{NodeId, Snapshot};

const MAX_CHARS: usize = 2000;
const MAX_LINE_CHARS: usize = 700;
const MAX_GONE_NAMED: usize = 3;

/// The lines of a walk of the screen.
#[derive(Debug, Default)]
pub struct ViewportOutline {
    lines: Vec<Line>,
    modal: bool,
    omissions: Vec<String>,
}

/// The lines of `ours` that `theirs` lacks, counting repeats.
fn missing<'a>(ours: &'a [Line], theirs: &[Line]) -> Vec<&'a Line> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for line in theirs {
        *counts.entry(&line.text).or_default() += 1;
    }
    let mut is_new = |line: &Line| {
        counts.get_mut(&*line.text).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    };
    ours.iter().filter(|line| is_new(line)).collect()
}

/// The stretch of `ours` in which lines that both have stand in another order, as after a sort.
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

fn list(lines: &[&Line], refs: &mut Refs) -> String {
    let mut text = String::new();
    for (count, line) in lines.iter().enumerate() {
        if text.len() > MAX_CHARS {
            return format!(
                "{text}\n{}",
                note(format!("{} more lines; read the page for them.", lines.len() - count))
            );
        }
        text.push_str(if line.continues && count > 0 { "" } else { "\n" });
        let kept = model_text::shorten(&line.text, MAX_LINE_CHARS);
        text.push_str(&kept);
        let shown = line
            .controls
            .iter()
            .filter(|(name, _)| kept == line.text || kept.contains(&model_text::reference(*name)));
        shown.for_each(|(name, identity)| refs.mark_shown(*name, *identity));
    }
    text
}

impl ViewportOutline {
    /// The state of `quiet` is left out, so that a change to it alone counts as none.
    pub fn new(snapshot: &Snapshot, refs: &mut Refs, quiet: Option<NodeId>) -> Self {
        let mut outliner = Outliner::new(snapshot, refs, Detail::All);
        outliner.quiet = quiet;
        let nodes = 0..snapshot.page.nodes.len();
        let mut lines = outliner.run(nodes.clone(), None);
        lines.retain(|line| line.gap.is_none());
        lines.sort_by_key(|line| line.blocked);
        Self { modal: lines.iter().any(|line| line.blocked), lines, omissions: omissions(snapshot, nodes) }
    }

    /// All that it shows, as a draft: the start of a new page.
    pub fn render(&self, refs: &mut Refs) -> String {
        let lines: Vec<_> = self.lines.iter().filter(|line| !line.blocked).collect();
        let mut text = list(&lines, refs);
        let blocked = self.modal.then(|| note("The rest of the page is behind a dialog or overlay."));
        for note in blocked.iter().chain(&self.omissions) {
            text = format!("{text}\n{note}");
        }
        text
    }

    /// What differs from `before`, as a draft; nothing if nothing does.
    pub fn changes_since(&self, before: &Self, refs: &mut Refs) -> Option<String> {
        // A page that loaded behind an overlay is news once that has gone.
        let (front, behind) = before.lines.split_at(before.lines.partition_point(|line| !line.blocked));
        let unseen = !self.modal
            && !behind.iter().flat_map(|line| &line.controls).any(|(name, _)| refs.was_shown(*name));
        let mut added = missing(&self.lines, if unseen { front } else { &before.lines });
        let mut gone = missing(&before.lines, &self.lines);
        // A control that is still there has only changed, and its new line says how.
        let is_shown =
            |name| self.lines.iter().flat_map(|line| &line.controls).any(|(shown, _)| *shown == name);
        gone.retain(|line| !line.frames && !line.controls.first().is_some_and(|(name, _)| is_shown(*name)));
        if added.iter().all(|line| line.frames) {
            added.clear();
        }
        let mut parts = Vec::new();
        match (before.modal, self.modal) {
            (false, true) => parts.push("A dialog or overlay now blocks the rest of the page.".to_owned()),
            (true, false) => parts.push("The dialog or overlay has closed.".to_owned()),
            _ => {}
        }
        // What a modal blocks is listed last, which is no new order.
        let moved =
            reordered(&self.lines, &before.lines).filter(|_| self.modal == before.modal).unwrap_or_default();
        added.retain(|line| !moved.as_ptr_range().contains(&std::ptr::from_ref(line)));
        if !added.is_empty() {
            parts.push(format!("Now showing:{}", list(&added, refs)));
        }
        if !moved.is_empty() {
            parts.push(format!("In a new order:{}", list(&moved.iter().collect::<Vec<_>>(), refs)));
        }
        if !gone.is_empty() && (self.modal || !before.modal) {
            let named: Vec<_> =
                gone.iter().take(MAX_GONE_NAMED).map(|line| without_refs(&line.text)).collect();
            let more = if gone.len() > named.len() {
                format!("; and {} more lines", gone.len() - named.len())
            } else {
                String::new()
            };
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
    unicode::shorten(&unicode::one_line(&model_text::strip(line)), 50).into_owned()
}
