//! Everything on a page but the site's chrome: what docs, listings and threads need.
//!
//! Here a list of links or a byline may be the very thing that was asked for, so an element goes
//! only when both its kind and its place say that it belongs to the site.

use crate::names::Hints;
use crate::tree::{Node, Tree};

/// The share of a page's text, in percent, that the element around its content must hold.
const CONTENT_SHARE: usize = 97;

/// Whether an element may stand for a page's content, and is not merely a part of its text.
pub(crate) fn is_container(node: &Node) -> bool {
    let is_text = matches!(node.tag, "p" | "pre" | "li" | "ul" | "ol" | "dl" | "dd" | "blockquote");
    node.block && !is_text && !matches!(node.tag, "table" | "tbody" | "tr") && node.heading_level().is_none()
}

/// Whether an element is a navigation landmark or the like.
pub(crate) fn is_landmark(node: &Node) -> bool {
    node.tag == "nav"
        || matches!(
            node.role(),
            "navigation" | "banner" | "contentinfo" | "complementary" | "search" | "menu" | "menubar"
        )
}

/// For each node, whether it is content. `posts` are the members of the page's longest series.
pub(crate) fn content(tree: &Tree, hints: &[Hints], posts: &[usize]) -> Vec<bool> {
    let main = main_landmark(tree);
    let inside = tree.subtree(main.unwrap_or(0));
    let unlinked = |index: usize| tree.size[index] - tree.linked[index];
    let is_major = |index: usize| {
        unlinked(index) * 2 > unlinked(inside.start).max(crate::MIN_CONTENT_BYTES)
            && !tree.mostly_links(index)
            || tree.size[index] * 10 > tree.size[inside.start] * 9
    };
    // As in HTML's own rules, a header, footer or aside inside a part belongs to that part.
    let in_part = tree.within(|index, node| {
        matches!(node.tag, "article" | "section" | "blockquote" | "figure")
            || posts.binary_search(&index).is_ok()
    });
    let has_headline = tree.holding(|index, node| node.tag == "h1" && !tree.mostly_links(index));
    let is_chrome = |index: usize, node: &Node| {
        let (hints, in_part) = (hints[index], in_part[node.parent]);
        let named = node.block && (hints.intersects(Hints::CHROME | Hints::PROMOTION));
        let is_post = posts.binary_search(&index).is_ok();
        match node.tag {
            _ if node.fixed || node.tag == "nav" => true,
            _ if has_headline[index] => false,
            _ if is_landmark(node) => true,
            "header" => !in_part && main.is_none(),
            "footer" | "aside" => !in_part,
            _ if in_part || is_post => {
                named && hints.intersects(Hints::PROMOTION) && !is_post && tree.size[index] < 200
            }
            _ => named && (main.is_none() || hints.intersects(Hints::PROMOTION) || tree.mostly_links(index)),
        }
    };
    let chrome =
        tree.within(|index, node| index > inside.start && !is_major(index) && is_chrome(index, node));
    let mut keep: Vec<bool> =
        chrome.iter().enumerate().map(|(index, out)| !out && inside.contains(&index)).collect();

    if main.is_none() {
        // Menus with no name are what lies outside the element that has the headline and the text.
        let text = tree.totals(|index, node| {
            let counts = keep[index] && node.tag.is_empty();
            if counts { unlinked(index) + tree.linked[index] / 4 } else { 0 }
        });
        let root = tree.narrowest(&text, CONTENT_SHARE, is_container);
        let headline = tree.within(|_, node| node.tag == "h1");
        for (index, keep) in keep.iter_mut().enumerate() {
            *keep &= tree.subtree(root).contains(&index) || headline[index];
        }
    }
    keep
}

/// The page's `main`, if that holds a fair part of its text. Some mark only a banner so.
fn main_landmark(tree: &Tree) -> Option<usize> {
    let is_main = |&index: &usize| tree.nodes[index].tag == "main" || tree.nodes[index].role() == "main";
    let text = own_text(tree);
    let main = (0..tree.nodes.len()).filter(is_main).max_by_key(|&index| tree.size[index])?;
    (tree.size[main] > 0 && text[main] * 2 >= text[0]).then_some(main)
}

/// For each subtree, how much of its text is outside links and the marked parts of the site's chrome.
pub(crate) fn own_text(tree: &Tree) -> Vec<usize> {
    let chrome =
        tree.within(|_, node| is_landmark(node) || matches!(node.tag, "aside" | "footer" | "header"));
    tree.text_totals(|index| !chrome[index] && tree.linked[index] == 0)
}
