//! A read: the lines that fit, from the scroll position on, and notes on what is left out.

use std::fmt::Write;
use std::ops::Range;

use followspot_text::unicode;
use url::Url;

use super::lines::Line;
use super::outline::{Detail, Outliner};
use crate::facts::Text;
use crate::model_text::{self, escape, note, reference};
use crate::refs::{RefUse, Refs};
use crate::snapshot::{GapSide, NodeId, NodeKind, Snapshot};
use crate::visibility::Hidden;

const BLOCKED: &str = "The rest is behind a dialog or overlay, and cannot be used until that closes.";

#[derive(Debug, Clone)]
pub struct ReadOptions {
    pub detail: Detail,
    /// In UTF-16 code units, as JavaScript counts, and with the header and notes.
    pub max_chars: usize,
    /// A place that an earlier read was cut at, and that has been scrolled to since.
    pub resume: Option<NodeId>,
    /// Only this node, and only so many levels into it.
    pub scope: Option<(usize, usize)>,
    /// Drafts of notes from the driver, which count towards the bound too.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct ReadResult {
    pub text: String,
    /// Some of it did not fit.
    pub truncated: bool,
}

fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Origin and path. A query, a fragment and credentials can hold secrets.
pub fn display_url(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => {
            unicode::shorten(&(url.origin().ascii_serialization() + url.path()), 200).into_owned()
        }
        Ok(url) if url.scheme() == "about" => format!("about:{}", unicode::shorten(url.path(), 20)),
        Ok(url) => format!("a {} address", unicode::shorten(url.scheme(), 20)),
        Err(_) => "about:blank".to_owned(),
    }
}

/// The order in which lines deserve a place: what is on screen, then what follows it. What lies
/// above comes last, and `above` is where that starts.
fn priorities(lines: &[Line], resumed: Option<usize>) -> (Vec<usize>, usize) {
    let rank = |(index, line): (usize, &Line)| match resumed {
        Some(from) if index >= from && line.on_screen || index == from => 0_u8,
        Some(from) if index > from && !line.above => 1,
        Some(_) if line.on_screen => 2,
        None if line.on_screen => 1,
        None if !line.above => 2,
        _ => 3,
    };
    let ranks: Vec<_> = lines.iter().enumerate().map(rank).collect();
    let mut order: Vec<_> = (0..lines.len()).filter(|&index| lines[index].gap.is_none()).collect();
    order.sort_by_key(|&index| (ranks[index] == 3, lines[index].blocked, ranks[index]));
    let above = order.partition_point(|&index| ranks[index] < 3);
    (order, above)
}

/// The title and address, as a draft.
pub fn title_and_url(snapshot: &Snapshot) -> String {
    let Some(top) = snapshot.page.documents.first() else { return String::new() };
    let title = snapshot.clean(&top.info.title);
    format!("\"{}\" {}", unicode::shorten(&title, 120), snapshot.redacted(&display_url(&top.info.url)))
}

/// Notes on what the view of these nodes has left out, whatever its size.
pub(crate) fn omissions(snapshot: &Snapshot, stretch: Range<usize>) -> Vec<String> {
    let unseen = || {
        snapshot.page.nodes[stretch.clone()].iter().filter(|node| {
            node.hidden.is_disguised()
                && matches!(&node.kind, NodeKind::Text(Text { text, .. }) if unicode::drawn_chars(text) > 1)
        })
    };
    let mut notes = Vec::new();
    let misplaced = Hidden::TINY | Hidden::CLIPPED | Hidden::OFF_SCREEN;
    if unseen().any(|node| {
        node.hidden.intersects(Hidden::TRANSPARENT) && !node.hidden.intersects(misplaced) && !node.on_screen()
    }) {
        notes.push(note("Text that a person cannot see was withheld. Scrolling may reveal more."));
    } else if snapshot.has_withheld() || unseen().next().is_some() {
        notes.push(note("Text that a person cannot see was withheld."));
    }
    if snapshot.page.documents.iter().any(|document| document.info.truncated) {
        notes.push(note("The page is too large or too deeply nested to read whole; some was left out."));
    }
    if snapshot.page.documents.first().is_some_and(|top| top.info.parsing) {
        notes.push(note("The page is still loading."));
    }
    notes
}

/// How far the page reaches above and below the viewport, in screens.
fn screens(snapshot: &Snapshot) -> (f32, f32) {
    let Some(top) = snapshot.page.documents.first() else { return (0.0, 0.0) };
    let (scroll_area, height) = (top.info.scroll_area, top.info.viewport.height().max(1.0));
    ((-scroll_area.top() / height).max(0.0), ((scroll_area.bottom() - height) / height).max(0.0))
}

/// Writes the chosen lines, with a note at each stretch that is left out.
fn assemble(
    snapshot: &Snapshot,
    lines: &[Line],
    chosen: &[bool],
    refs: &mut Refs,
    bounded: bool,
    resumed: Option<usize>,
) -> (String, bool) {
    let mut text = String::new();
    let (mut skipping, mut behind, mut any_above) = (None, false, false);
    let (mut run, mut longest, mut onward) = (0, 0, None);
    for (index, line) in lines.iter().enumerate() {
        if chosen[index] {
            if line.blocked && !std::mem::replace(&mut behind, true) {
                let _ = write!(text, "\n{}", note(BLOCKED));
            }
            text.push_str(if line.continues && skipping.is_none() { "" } else { "\n" });
            text.push_str(&line.text);
            (skipping, run) = (None, run + line.text.len());
        } else if !line.frames && skipping.replace(line.above) != Some(line.above) {
            // After a column's end comes the next one's start, which has been scrolled past.
            let follows = resumed.is_some_and(|from| index > from);
            let anchor = line.anchor.filter(|_| bounded && (follows || !line.above));
            let name = anchor.map(|anchor| reference(refs.assign(anchor, RefUse::Action)));
            any_above |= line.above;
            let more = name.as_ref().map(|name| format!("more from {name}"));
            let _ = write!(
                text,
                "\n{}",
                note(more.as_deref().unwrap_or(if line.above { "more above" } else { "more here" }))
            );
            // A reader goes on where the last read left off, or else in the main column, whose stretch is the longest.
            let is_better = if resumed.is_some() { follows && onward.is_none() } else { run >= longest };
            if name.is_some() && is_better {
                (longest, onward) = (run, name);
            }
            run = 0;
        }
    }
    let cut = chosen.iter().zip(lines).any(|(chosen, line)| !chosen && !line.frames);
    let (above, below) = screens(snapshot);
    let extent = |screens: f32, side: &str| {
        if screens < 0.5 {
            String::new()
        } else {
            format!(" About {screens:.0} screens lie {side} the viewport.")
        }
    };
    if any_above {
        let _ = write!(text, "\n{}", note(format!("Scroll up for what is above.{}", extent(above, "above"))));
    }
    if let Some(name) = onward {
        let how = format!("To read on, scroll_to {name} and read again, or use find.");
        let _ = write!(text, "\n{}", note(how + &extent(below, "below")));
    }
    (text, cut)
}

pub fn read(snapshot: &Snapshot, refs: &mut Refs, options: &ReadOptions) -> ReadResult {
    let nodes = options.scope.map_or(0..snapshot.page.nodes.len(), |(root, _)| snapshot.page.subtree(root));
    let mut lines = Outliner::new(snapshot, refs, options.detail)
        .run(nodes.clone(), options.scope.map(|(_, depth)| depth));
    lines.sort_by_key(|line| line.blocked);
    let head = format!("Page {}", title_and_url(snapshot));
    let mut tail = String::new();
    for note in omissions(snapshot, nodes).iter().chain(&options.notes) {
        let _ = write!(tail, "\n{note}");
    }
    if lines.is_empty() {
        let what = if options.detail == Detail::Controls { "are no controls" } else { "is no visible text" };
        let _ = write!(tail, "\n{}", note(format!("There {what} here.")));
    }

    let resume = options.resume.and_then(|target| snapshot.index_of(target));
    let resumed = resume.and_then(|at| {
        lines.iter().position(|line| line.last >= at && line.blocked == snapshot.is_blocked(at))
    });
    let (order, above) = priorities(&lines, resumed);
    let costs: Vec<_> = order.iter().map(|&index| units(&lines[index].text) + 1).collect();
    let room = options.max_chars.saturating_sub(units(&head) + units(&tail));
    let mut count = order.len();
    if lines.iter().any(|line| line.gap == Some(GapSide::Above)) || costs.iter().sum::<usize>() > room {
        let totals = costs[..above].iter().scan(0, |total, cost| {
            *total += cost;
            Some(*total)
        });
        count = totals.take_while(|total| *total <= room).count().max(above.min(1));
    }
    // The notes on what is left out take room too, and depend on what is left out.
    loop {
        let mut chosen = vec![false; lines.len()];
        order[..count].iter().for_each(|&index| chosen[index] = true);
        let (body, cut) = assemble(snapshot, &lines, &chosen, refs, options.max_chars != usize::MAX, resumed);
        let text = escape(&format!("{head}{body}{tail}"));
        let mut excess = units(&text).saturating_sub(options.max_chars);
        if excess > 0 && count > 1 {
            while excess > 0 && count > 1 {
                count -= 1;
                excess = excess.saturating_sub(costs[count]);
            }
        } else if excess > 0 && count == 1 && lines[order[0]].text.chars().count() > 1 {
            let only = &mut lines[order[0]].text;
            *only = model_text::shorten(only, only.chars().count().saturating_sub(excess)).into_owned();
        } else {
            for (name, identity) in order[..count].iter().flat_map(|&index| &lines[index].controls) {
                refs.mark_shown(*name, *identity);
            }
            return ReadResult { text, truncated: cut };
        }
    }
}
