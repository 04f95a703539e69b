//! Finds siblings that come from one template: the posts of a thread or the cards of a listing.

use std::collections::BTreeMap;

use crate::names::Hints;
use crate::tree::Tree;

/// The fewest cards that make a listing. Two posts make a thread.
const MIN_CARDS: usize = 4;

/// The most text that a card has, on average. Longer ones are sections of an article.
const MAX_CARD: usize = 500;

/// The longest run of posts or cards on a page.
#[derive(Default)]
pub(crate) struct Series {
    /// In document order.
    pub members: Vec<usize>,
    pub size: usize,
    /// Whether the members are posts, each with an author or a time.
    pub posts: bool,
    /// Whether the page calls them comments.
    pub comments: bool,
}

impl Series {
    pub fn longest(tree: &Tree, hints: &[Hints]) -> Self {
        let aside = tree.within(|_, node| matches!(node.tag, "aside" | "nav" | "footer"));
        let is_byline =
            |&index: &usize| tree.nodes[index].tag == "time" || hints[index].intersects(Hints::BYLINE);
        let bylines: Vec<usize> = (0..tree.nodes.len()).filter(is_byline).collect();
        // Posts have their author or time in the same kind of element.
        let byline_of = |member: usize| {
            let first = bylines.get(bylines.partition_point(|&byline| byline <= member))?;
            tree.subtree(member).contains(first).then(|| tree.nodes[*first].shape())
        };
        let titled = tree.holding(|index, node| node.heading_level().is_some() && tree.mostly_links(index));
        let in_comments = tree.within(|index, _| index > 0 && hints[index].intersects(Hints::COMMENTS));
        let has_headline = tree.holding(|index, node| node.tag == "h1" && !tree.mostly_links(index));

        let mut longest = Self::default();
        for parent in (0..tree.nodes.len()).filter(|&index| !aside[index]) {
            if tree.size[parent] <= longest.size {
                continue;
            }
            let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for child in
                tree.children(parent).filter(|&child| tree.nodes[child].block && tree.size[child] > 0)
            {
                groups.entry(tree.nodes[child].shape()).or_default().push(child);
            }
            for members in groups.into_values().filter(|members| members.len() > 1) {
                let size = members.iter().map(|&member| tree.size[member]).sum();
                let most = |test: &dyn Fn(usize) -> bool| {
                    members.iter().filter(|&&member| test(member)).count() * 4 >= members.len() * 3
                };
                // Rows of a layout, one of which holds the story, can share a class too.
                if size <= longest.size || members.iter().any(|&member| has_headline[member]) {
                    continue;
                }
                let cards = members.len() >= MIN_CARDS
                    && size < members.len() * MAX_CARD
                    && most(&|card| titled[card]);
                let byline = byline_of(members[members.len() / 2]);
                if cards || byline.is_some() && most(&|post| byline_of(post) == byline) {
                    longest = Self { size, posts: !cards, comments: in_comments[members[0]], members };
                }
            }
        }
        longest
    }
}
