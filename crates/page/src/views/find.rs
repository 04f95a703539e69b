//! `find`: ranks the controls and texts of a page against a query.

use std::fmt::Write;
use std::ops::Range;

use followspot_text::unicode::shorten;

use super::describe::describe_control;
use super::outline::{heading_level, region};
use super::query::{Query, words};
use super::read::omissions;
use crate::facts::Display;
use crate::input::Point;
use crate::model_text::reference;
use crate::refs::{RefUse, Refs};
use crate::snapshot::{
    CLICKABLE, Control, ControlState, ControlValue, MAX_NAME_BYTES, NodeId, NodeKind, Snapshot, alt,
};

const MAX_HITS: usize = 20;
/// An ancestor with more text than this is no longer "around" a control.
const MAX_CONTEXT_BYTES: u32 = 400;
const MAX_CONTEXT_NODES: usize = 300;
/// An ancestor with more controls of one role than this is a list, not one of its items.
const MAX_SAME_ROLE: usize = 5;
const CONTEXT_CHARS: usize = 100;
const SNIPPET_CHARS: usize = 160;

#[derive(Default)]
struct Hit {
    index: usize,
    control: Option<Control>,
    text: String,
    context: String,
    heading: Option<usize>,
    score: f32,
    /// Every term is in it or around it.
    complete: bool,
}

fn contains_phrase(words: &[String], phrase: &[String]) -> bool {
    !phrase.is_empty() && words.windows(phrase.len()).any(|window| window == phrase)
}

/// The part of a long text that holds the query's first term.
fn snippet(text: &str, query: &Query) -> String {
    let parts: Vec<_> = text.split(' ').collect();
    let first = parts.iter().position(|part| query.matches_any(part));
    match first.filter(|first| *first > 8 && text.len() > SNIPPET_CHARS) {
        Some(first) => shorten(&format!("…{}", parts[first - 6..].join(" ")), SNIPPET_CHARS).into_owned(),
        None => shorten(text, SNIPPET_CHARS).into_owned(),
    }
}

/// A control's name; and if that lacks a term, its placeholder, its value and a matching option too.
fn searchable(control: &Control, query: &Query) -> String {
    let name = &control.name;
    let own = [&name.text, &name.own_text, &name.hint].map(String::as_str).join(" ");
    let has_all = |text: &str| !query.matches(&words(text)).contains(&0.0);
    if has_all(&own) {
        return own.trim().to_owned();
    }
    let value = if let ControlValue::Shown(value) = &control.value { value.as_str() } else { "" };
    let option = control.options.iter().map(String::as_str).find(|option| has_all(option));
    [own.trim(), &control.placeholder, value, option.unwrap_or_default()].join(" ").trim().to_owned()
}

fn in_button(snapshot: &Snapshot, index: usize) -> bool {
    snapshot.role(snapshot.enclosing(index)) == Some("button")
}

/// The text and field values in `nodes`, outside `own`.
fn surroundings(snapshot: &Snapshot, nodes: Range<usize>, own: &Range<usize>) -> String {
    let fields =
        snapshot.controls(nodes.clone()).filter(|(at, role)| *role == "textbox" && !own.contains(at));
    let values = fields.filter_map(|(at, _)| match Control::new(snapshot, at).value {
        ControlValue::Shown(value) => Some(value),
        _ => None,
    });
    // The labels of buttons are the same in every row.

    let text = snapshot.raw_text(nodes, |at| {
        snapshot.stats[at].shows && !snapshot.private[at] && !own.contains(&at) && !in_button(snapshot, at)
    });
    values.chain([snapshot.clean(&text)]).collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// The text of the row, item or card that a node is in; or else the text just before it.
fn context(snapshot: &Snapshot, index: usize) -> String {
    let own = snapshot.page.subtree(index);
    let near = snapshot.page.ancestors(index).map_while(|at| {
        let element = snapshot.page.element(at).filter(|element| &*element.tag != "body")?;
        let nodes = snapshot.page.subtree(at);
        (snapshot.stats[at].bytes <= MAX_CONTEXT_BYTES && nodes.len() <= MAX_CONTEXT_NODES)
            .then_some((element, nodes))
    });
    for (element, nodes) in near.filter(|(element, _)| element.display != Display::Cell) {
        let is_row = element.display == Display::Row || &*element.tag == "li";
        let same_role =
            snapshot.controls(nodes.clone()).filter(|(_, role)| Some(*role) == snapshot.role(index));
        if !is_row && same_role.count() > MAX_SAME_ROLE {
            break;
        }
        let around = surroundings(snapshot, nodes, &own);
        if around.contains(char::is_alphanumeric) {
            return around;
        }
    }
    snapshot.clean(&caption(snapshot, index))
}

/// The caption of a control, unless that is the label of the button before it.
fn caption(snapshot: &Snapshot, index: usize) -> String {
    let is_text = |at: &usize| snapshot.stats[*at].shows && snapshot.page.element(*at).is_none();
    let before = (index.saturating_sub(8)..index).rev().find(is_text);
    if before.is_some_and(|at| in_button(snapshot, at)) { String::new() } else { snapshot.caption(index) }
}

/// Fills in the hit's context and score, and returns whether it matches at all.
fn score(snapshot: &Snapshot, query: &Query, hit: &mut Hit, role: &str) -> bool {
    let own = words(&hit.text);
    let mut qualities = query.matches(&own);
    // A field's type is a name for it too, whatever its label.
    let field = snapshot.page.element(hit.index).and_then(|element| element.field.as_ref());
    if let Some(kind @ ("search" | "email" | "password" | "submit")) = field.map(|field| &*field.kind) {
        query.improve(&mut qualities, &words(kind), 1.0);
    }
    let wanted = query.roles.contains(&role);
    let literal = query.terms.is_empty() && !query.literal.is_empty() && hit.text.contains(&query.literal);
    let unnamed = hit.control.as_ref().is_some_and(|control| control.name.text.is_empty());
    let found: f32 = qualities.iter().sum();
    if found == 0.0 && !wanted && !literal && !unnamed {
        return false;
    }
    hit.context = context(snapshot, hit.index);
    let mut around = words(&hit.context);
    around.extend(hit.heading.iter().flat_map(|&heading| words(&snapshot.text_of(heading))));
    // To a person, the text beside an unnamed field is its name.
    query.improve(&mut qualities, &around, if unnamed { 0.95 } else { 0.55 });
    let has_role = hit.control.is_some() && role != CLICKABLE;
    if unnamed && has_role {
        query.improve(&mut qualities, &words(&caption(snapshot, hit.index)), 1.2);
    }
    // Nearby words alone make a match only of a control that has no name, or has the role asked for.
    if found == 0.0 && !unnamed && !literal && !has_role {
        return false;
    }
    let only_kinds = query.terms == query.phrase && wanted && query.terms.len() <= 2 && found == 0.0;
    let total: f32 = qualities.iter().sum();
    if total == 0.0 && !only_kinds && !literal {
        return false;
    }
    hit.complete = only_kinds || qualities.iter().all(|quality| *quality > 0.0);
    let in_nav = snapshot.page.ancestor_elements(hit.index).any(|element| region(element) == Some("nav"));
    let bonuses = [
        (contains_phrase(&own, &query.phrase) || contains_phrase(&own, &query.terms), 15.0),
        (own == query.phrase || own == query.terms, 20.0),
        (hit.text == query.literal, 3.0),
        (contains_phrase(&around, query.terms.get(1..).unwrap_or_default()), 2.0),
        (wanted, 45.0),
        (hit.control.is_some(), 25.0),
        (role == "heading", 8.0),
        (snapshot.page.nodes[hit.index].on_screen(), 1.0),
        (hit.control.as_ref().is_some_and(|control| control.is(ControlState::DISABLED)), -2.0),
        (in_nav, -6.0),
        (snapshot.is_blocked(hit.index), -70.0),
    ];
    #[expect(clippy::cast_precision_loss, reason = "counts of words")]
    let (terms, length) = (query.terms.len().max(1) as f32, own.len() as f32);
    let bonus: f32 = bonuses.iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).sum();
    hit.score = 100.0 * total / terms + bonus - 3.0 * (1.0 + length).ln();
    true
}

/// The matches among controls, images, and passages of text between block boundaries.
fn hits(snapshot: &Snapshot, query: &Query) -> Vec<Hit> {
    let (page, stats) = (&snapshot.page, &snapshot.stats);
    let mut hits = Vec::new();
    let mut consider = |index, control, text, heading, role: &str| {
        let mut hit = Hit { index, control, text, heading, ..Hit::default() };
        if score(snapshot, query, &mut hit, role) {
            hits.push(hit);
        }
    };
    let (mut heading, mut named_until) = (None, 0);
    let mut labels = Vec::new();
    let mut passage: Option<(usize, usize)> = None;
    let mut passages = Vec::new();
    let mut block_end = vec![page.nodes.len()];
    let mut start = 0;
    for (index, node) in page.nodes.iter().enumerate() {
        let element = page.element(index);
        let is_block = element.is_some_and(|element| element.is_block() || &*element.tag == "br");
        let long = page.text(index).is_some_and(|text| text.len() > 400);
        let mut boundary = is_block || long || matches!(node.kind, NodeKind::Gap(..));
        while block_end.pop_if(|end| *end <= index).is_some() {
            boundary = true;
        }
        if boundary {
            passages.extend(passage.take().map(|(first, from)| (first, from..index, heading)));
            start = index;
        }
        if is_block {
            block_end.push(node.end as usize);
        }
        if element.and_then(heading_level).is_some() && stats[index].bytes > 0 {
            heading = Some(index);
        }
        if let Some(role) = snapshot.role(index) {
            let control = Control::new(snapshot, index);
            let (name, text) = (&control.name, searchable(&control, query));
            if !name.text.is_empty() && stats[index].controls == 0 && stats[index].bytes <= MAX_NAME_BYTES {
                named_until = named_until.max(node.end as usize);
            }
            labels.extend(name.labels.iter().map(|&label| page.subtree(label)));
            consider(index, Some(control), text, heading, role);
        } else if let Some(alt) = element
            .map(|element| alt(snapshot, index, element))
            .filter(|alt| !alt.is_empty() && index >= named_until)
        {
            consider(index, None, alt, heading, "image");
        } else if stats[index].shows && element.is_none() && index >= named_until {
            passage.get_or_insert((index, start));
        }
    }
    passages.extend(passage.map(|(first, from)| (first, from..page.nodes.len(), heading)));
    for (first, nodes, heading) in passages {
        let in_control = |at: usize| snapshot.role(snapshot.enclosing(at)).is_some();
        let in_label = |at: usize| labels.iter().any(|label| label.contains(&at));
        let free = snapshot.raw_text(nodes.clone(), |at| stats[at].shows && !in_control(at) && !in_label(at));
        // A match that lies wholly in a control is reported as that control.
        if !query.terms.is_empty() && !in_control(first) && !query.matches_any(&free) {
            continue;
        }
        let is_heading = heading.is_some_and(|heading| page.subtree(heading).contains(&first));
        let role = if is_heading { "heading" } else { "text" };
        consider(first, None, snapshot.text(nodes), heading.filter(|_| !is_heading), role);
    }
    hits
}

/// The matches of a query, best first.
pub struct Matches<'a> {
    snapshot: &'a Snapshot,
    query: &'a Query,
    hits: Vec<Hit>,
}

pub fn find<'a>(snapshot: &'a Snapshot, query: &'a Query) -> Matches<'a> {
    let mut hits = hits(snapshot, query);
    hits.retain(|hit| snapshot.page.node_id(hit.index).is_some());
    let complete = hits.iter().any(|hit| hit.complete);
    hits.retain(|hit| hit.complete == complete);
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index)));
    Matches { snapshot, query, hits }
}

impl Matches<'_> {
    /// The nodes that [`Self::render`] lists.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.hits.iter().take(MAX_HITS).filter_map(|hit| self.snapshot.page.node_id(hit.index))
    }

    /// As model text. `points` is empty, or says for each of [`Self::nodes`] where the mouse reaches it.
    pub fn render(&self, refs: &mut Refs, points: &[Option<Point>]) -> String {
        let Self { snapshot, query, hits } = self;
        let complete = hits.iter().any(|hit| hit.complete);
        let mut text = match (hits.len(), complete) {
            (0, _) => "Nothing visible matches. Try other words, or read the page.".to_owned(),
            (_, false) => "Nothing matches every word. The closest:".to_owned(),
            (count, true) if count > MAX_HITS => format!("The best {MAX_HITS} of many matches:"),
            (1, true) => "1 match:".to_owned(),
            (count, true) => format!("{count} matches, best first:"),
        };
        for (position, (hit, id)) in hits.iter().zip(self.nodes()).enumerate() {
            let ref_id = refs.assign(id, RefUse::Action);
            let _ = if let Some(control) = &hit.control {
                refs.mark_shown(ref_id, control.identity());
                write!(text, "\n{}", describe_control(control, ref_id, true))
            } else {
                write!(text, "\n{} text \"{}\"", reference(ref_id), snippet(&hit.text, query))
            };
            match points.get(position) {
                Some(Some(Point { x, y })) => drop(write!(text, " at ({}, {})", x.floor(), y.floor())),
                Some(None) => text.push_str(" (off screen or covered)"),
                None => {}
            }
            if !hit.context.is_empty() && (hit.control.is_some() || hit.text.len() < 40) {
                let _ = write!(text, " near \"{}\"", shorten(&hit.context, CONTEXT_CHARS));
            }
            if let Some(heading) = hit.heading {
                let _ = write!(text, " under \"{}\"", shorten(&snapshot.text_of(heading), 60));
            }
            if snapshot.is_blocked(hit.index) {
                text.push_str(" (behind a dialog)");
            }
        }
        for omission in omissions(snapshot, snapshot.page.all()) {
            let _ = write!(text, "\n{omission}");
        }
        text
    }
}
