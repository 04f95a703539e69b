//! A read: the lines that fit, from the scroll position on, and notes on what is left out.

use std::fmt::Write;
use std::ops::Range;

use followspot_text::unicode::{self, utf16_len};
use url::Url;

use super::lines::Line;
use super::outline::{Detail, Outliner};

use crate::model_text::{self, escape, note, reference};
use crate::refs::{RefUse, Refs};
use crate::snapshot::{GapSide, NodeId, Snapshot};
use crate::visibility::Hidden;

const BLOCKED: &str = "The rest is behind a dialog or overlay, and cannot be used until that closes.";

#[derive(Debug, Clone)]
pub struct ReadOptions {
    pub detail: Detail,
    /// In UTF-16 code units, as JavaScript counts, and with the header and notes.
    pub max_chars: usize,
    /// The node at which an earlier read was truncated, if it has been scrolled to since.
    pub resume: Option<NodeId>,
    /// Only this node, and only so many levels into it.
    pub scope: Option<(usize, usize)>,
    /// Notes from the driver, as model text. They count towards `max_chars`.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct ReadResult {
    pub text: String,
    /// Some of it did not fit.
    pub truncated: bool,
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

/// The indexes of the lines by priority: what is on screen, then what follows it, then what lies above. Also
/// returns where that last group starts.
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

/// The title and URL, as model text.
pub fn title_and_url(snapshot: &Snapshot) -> String {
    let Some(top) = snapshot.page.documents.first() else { return String::new() };
    let title = snapshot.clean(&top.info.title);
    format!("\"{}\" {}", unicode::shorten(&title, 120), snapshot.redacted(&display_url(&top.info.url)))
}

/// Notes on what the view of these nodes has left out, whatever its size.
pub(crate) fn omissions(snapshot: &Snapshot, range: Range<usize>) -> Vec<String> {
    let page = &snapshot.page;
    let has_words = |at: usize| page.text(at).is_some_and(|text| unicode::drawn_chars(text) > 1);
    let is_withheld = |&at: &usize| page.nodes[at].hidden.is_disguised() && has_words(at);
    let hidden = || range.clone().filter(is_withheld).map(|at| &page.nodes[at]);
    let mut notes = Vec::new();
    // Many pages fade their content in as it is scrolled into view.
    let reasons = Hidden::TRANSPARENT | Hidden::TINY | Hidden::CLIPPED | Hidden::OFF_SCREEN;
    if hidden().any(|node| node.hidden & reasons == Hidden::TRANSPARENT && !node.on_screen()) {
        notes.push(note("Text that a person cannot see was withheld. Scrolling may reveal more."));
    } else if snapshot.has_withheld() || hidden().next().is_some() {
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

/// Writes the chosen lines, with a note wherever some are left out.
fn assemble(
    snapshot: &Snapshot,
    lines: &[Line],
    chosen: &[bool],
    refs: &mut Refs,
    bounded: bool,
    resumed: Option<usize>,
) -> String {
    let mut text = String::new();
    let (mut skipping, mut behind, mut any_above) = (None, false, false);
    let (mut run, mut longest, mut next) = (0, 0, None);
    for (index, line) in lines.iter().enumerate() {
        if chosen[index] {
            if line.blocked && !std::mem::replace(&mut behind, true) {
                let _ = write!(text, "\n{}", note(BLOCKED));
            }
            text.push_str(if line.continues && skipping.is_none() { "" } else { "\n" });
            text.push_str(&line.text);
            (skipping, run) = (None, run + line.text.len());
        } else if !line.is_delimiter && skipping.replace(line.above) != Some(line.above) {
            // In document order, one column's end is followed by the next one's start, which is above.
            let follows = resumed.is_some_and(|from| index > from);
            let anchor = line.anchor.filter(|_| bounded && (follows || !line.above));
            let ref_id = anchor.map(|anchor| reference(refs.assign(anchor, RefUse::Action)));
            any_above |= line.above;
            let side = if line.above { "more above" } else { "more here" };
            let more = ref_id.as_ref().map_or(side.to_owned(), |ref_id| format!("more from {ref_id}"));
            let _ = write!(text, "\n{}", note(more));
            // Continue after the last read, or else in the main column, which has the longest run of text.
            let is_better = if resumed.is_some() { follows && next.is_none() } else { run >= longest };
            if ref_id.is_some() && is_better {
                (longest, next) = (run, ref_id);
            }
            run = 0;
        }
    }

    let (above, below) = screens(snapshot);
    let extent = |screens: f32, side: &str| match screens {
        ..0.5 => String::new(),
        _ => format!(" About {screens:.0} screens lie {side} the viewport."),
    };
    if any_above {
        let _ = write!(text, "\n{}", note(format!("Scroll up for what is above.{}", extent(above, "above"))));
    }
    if let Some(ref_id) = next {
        let how = format!("To read on, scroll_to {ref_id} and read again, or use find.");
        let _ = write!(text, "\n{}", note(how + &extent(below, "below")));
    }
    text
}

/// The outline that fits in `max_chars`, escaped.
pub fn read(snapshot: &Snapshot, refs: &mut Refs, options: &ReadOptions) -> ReadResult {
    let nodes = options.scope.map_or(snapshot.page.all(), |(root, _)| snapshot.page.subtree(root));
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

    let resume = options.resume.and_then(|id| snapshot.index_of(id));
    let resumed = resume.and_then(|at| {
        lines.iter().position(|line| line.last >= at && line.blocked == snapshot.is_blocked(at))
    });
    let (order, above) = priorities(&lines, resumed);
    let costs: Vec<_> = order.iter().map(|&index| utf16_len(&lines[index].text) + 1).collect();
    let room = options.max_chars.saturating_sub(utf16_len(&head) + utf16_len(&tail));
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
        let body = assemble(snapshot, &lines, &chosen, refs, options.max_chars != usize::MAX, resumed);
        let text = escape(&format!("{head}{body}{tail}"));
        let mut excess = utf16_len(&text).saturating_sub(options.max_chars);
        if excess > 0 && count > 1 {
            while excess > 0 && count > 1 {
                count -= 1;
                excess = excess.saturating_sub(costs[count]);
            }
        } else if excess > 0 && count == 1 && lines[order[0]].text.chars().count() > 1 {
            let only = &mut lines[order[0]].text;
            *only = model_text::shorten(only, only.chars().count().saturating_sub(excess)).into_owned();
        } else {
            for (ref_id, identity) in order[..count].iter().flat_map(|&index| &lines[index].controls) {
                refs.mark_shown(*ref_id, *identity);
            }
            let truncated = chosen.iter().zip(&lines).any(|(chosen, line)| !chosen && !line.is_delimiter);
            return ReadResult { text, truncated };
        }
    }
}
