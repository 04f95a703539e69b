//! Which nodes a modal dialog or an overlay blocks.

use super::{NodeStats, Page};
use crate::facts::ElementFlags;

/// How many controls outside an overlay decide whether it blocks the page. The page script hit-tests twice as
/// many.
const SAMPLE_SIZE: usize = 10;

/// For each node, whether it is under a modal dialog or under an overlay that takes every click. Empty if none
/// is.
pub fn blocked(page: &Page, stats: &[NodeStats]) -> Vec<bool> {
    let mut behind = Vec::new();
    for (number, document) in page.documents.iter().enumerate() {
        let own = || {
            let nodes =
                document.nodes.clone().filter(move |&at| usize::from(page.nodes[at].document) == number);
            nodes.filter_map(|at| Some((at, page.element(at)?)))
        };
        let front: Vec<_> =
            own().filter(|(_, element)| element.is(ElementFlags::ON_TOP | ElementFlags::MODAL)).collect();
        if front.is_empty() {
            continue;
        }
        let in_front = |index: usize| front.iter().any(|(at, _)| page.subtree(*at).contains(&index));
        let outside = own()
            .filter(|(at, _)| stats[*at].role.is_some() && page.nodes[*at].on_screen() && !in_front(*at));
        let tested: Vec<_> =
            outside.take(SAMPLE_SIZE).map(|(_, element)| element.is(ElementFlags::COVERED)).collect();
        let mostly_covered = tested.iter().filter(|covered| **covered).count() * 5 > tested.len() * 4;
        if mostly_covered || front.iter().any(|(_, element)| element.is(ElementFlags::MODAL)) {
            behind.resize(page.nodes.len(), false);
            for index in document.nodes.clone() {
                behind[index] |= !in_front(index);
            }
        }
    }
    behind
}
