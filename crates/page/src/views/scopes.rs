//! The sections of a page that can be read on their own.

use followspot_text::unicode::shorten;
use serde::Serialize;

use super::outline::heading_level;
use crate::facts::Element;
use crate::model_text::escape;
use crate::refs::{Ref, RefUse, Refs};
use crate::snapshot::{Snapshot, aria_role};

const MAX_SCOPES: usize = 100;
const MIN_LIST_ITEMS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Scope {
    #[serde(rename = "ref")]
    pub name: String,
    /// The SDK takes at most 256 bytes.
    pub label: String,
    #[serde(skip)]
    pub reference: Ref,
}

fn scope_kind<'a>(snapshot: &Snapshot, index: usize, element: &'a Element) -> Option<&'a str> {
    const KINDS: &str = "main nav navigation aside complementary header banner footer contentinfo form search dialog \
        alertdialog table grid iframe frame menu menubar tabpanel region section article fieldset";
    let kind = aria_role(element).unwrap_or(&element.tag);
    let items = || {
        snapshot.page.subtree(index).filter(|&at| {
            snapshot.page.nodes[at].parent.map(|at| at as usize) == Some(index)
                && snapshot.page.element(at).is_some()
        })
    };
    let is_list = matches!(kind, "ul" | "ol" | "list") && items().nth(MIN_LIST_ITEMS - 1).is_some();
    if is_list { Some("list") } else { KINDS.split(' ').any(|known| known == kind).then_some(kind) }
}

/// The sections inside `root`, or in the whole page, and whether there are more than those.
pub fn scopes(snapshot: &Snapshot, refs: &mut Refs, root: Option<usize>) -> (Vec<Scope>, bool) {
    let nodes = root.map_or(0..snapshot.page.nodes.len(), |root| root + 1..snapshot.page.subtree(root).end);
    let mut found: Vec<_> = nodes
        .filter(|&index| snapshot.tallies[index].shows || snapshot.tallies[index].controls > 0)
        .filter_map(|index| {
            Some((
                index,
                scope_kind(snapshot, index, snapshot.page.element(index)?)?,
                snapshot.page.node_id(index)?,
            ))
        })
        .collect();
    let more = found.len() > MAX_SCOPES;
    if more {
        // The outermost say most; reading one of them lists those inside it.
        found.sort_by_cached_key(|(index, ..)| snapshot.page.ancestors(*index).count());
        found.truncate(MAX_SCOPES);
        found.sort_by_key(|(index, ..)| *index);
    }
    let scopes = found.into_iter().map(|(index, kind, target)| {
        let element = snapshot.page.element(index);
        let label = element.and_then(|element| element.attr("aria-label").or_else(|| element.attr("title")));
        let subtree = snapshot.page.subtree(index);
        let start = subtree.start..subtree.end.min(subtree.start + 40);
        let heading = start.clone().find(|&at| snapshot.page.element(at).and_then(heading_level).is_some());
        let name = label.map_or_else(
            || snapshot.text(heading.map_or(start, |at| snapshot.page.subtree(at))),
            |label| snapshot.unseen(label),
        );
        let label = escape(&format!(
            "{kind} \"{}\" ({} controls)",
            shorten(&name, 40),
            snapshot.tallies[index].controls
        ));
        let reference = refs.assign(target, RefUse::Scope);
        Scope { name: reference.to_string(), label, reference }
    });
    (scopes.collect(), more)
}
