//! The sections of a page that can be read on their own.

use followspot_text::unicode::shorten;
use followspot_text::words;
use serde::Serialize;

use super::outline::{heading_level, region_label};
use crate::facts::Element;
use crate::model_text::escape;
use crate::refs::{RefUse, Refs};
use crate::snapshot::Snapshot;

const MAX_SCOPES: usize = 100;
const MIN_LIST_ITEMS: usize = 5;

/// A section that a scoped read can name.
#[derive(Debug, Serialize)]
pub struct Scope {
    #[serde(rename = "ref")]
    pub name: String,
    /// The SDK takes at most 256 bytes.
    pub label: String,
}

fn scope_kind(snapshot: &Snapshot, index: usize, element: &Element) -> Option<&'static str> {
    const KINDS: &str = "main nav navigation aside complementary header banner footer contentinfo form search dialog \
        alertdialog table grid iframe frame menu menubar tabpanel region section article fieldset";
    let kind = element.aria_role().unwrap_or(&element.tag);
    let page = &snapshot.page;
    let mut items = page
        .subtree(index)
        .filter(|&at| page.ancestors(at).next() == Some(index) && page.element(at).is_some());
    let is_list = matches!(kind, "ul" | "ol" | "list") && items.nth(MIN_LIST_ITEMS - 1).is_some();
    if is_list { Some("list") } else { words::find_in(KINDS, kind) }
}

/// The sections inside `root`, or in the whole page, and whether there are more than those.
pub fn scopes(snapshot: &Snapshot, refs: &mut Refs, root: Option<usize>) -> (Vec<Scope>, bool) {
    let page = &snapshot.page;
    let nodes = root.map_or(page.all(), |root| root + 1..page.subtree(root).end);
    let mut found: Vec<_> = nodes
        .filter(|&index| snapshot.stats[index].shows || snapshot.stats[index].controls > 0)
        .filter_map(|index| {
            Some((index, scope_kind(snapshot, index, page.element(index)?)?, page.node_id(index)?))
        })
        .collect();
    let more = found.len() > MAX_SCOPES;
    if more {
        // Keep the outermost. A read of one of them lists those inside it.
        found.sort_by_cached_key(|(index, ..)| page.ancestors(*index).count());
        found.truncate(MAX_SCOPES);
        found.sort_by_key(|(index, ..)| *index);
    }
    let scopes = found.into_iter().map(|(index, kind, id)| {
        let label = page.element(index).and_then(region_label);
        let subtree = page.subtree(index);
        let start = subtree.start..subtree.end.min(subtree.start + 40);
        let heading = start.clone().find(|&at| page.element(at).and_then(heading_level).is_some());
        let name = label.map_or_else(
            || snapshot.text(heading.map_or(start, |at| page.subtree(at))),
            |label| snapshot.clean_hidden(label),
        );
        let controls = snapshot.stats[index].controls;
        let label = escape(&format!("{kind} \"{}\" ({controls} controls)", shorten(&name, 40)));
        Scope { name: refs.assign(id, RefUse::Scope).to_string(), label }
    });
    (scopes.collect(), more)
}
