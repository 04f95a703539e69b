//! Hints from class names and ids, which are split into words and matched against patterns.
//!
//! The words are common across web design. None is specific to one site.

use std::sync::LazyLock;

use bitflags::bitflags;
use followspot_text::vocabulary::is_ad_word;
use followspot_text::words::of_identifier;
use regex::RegexSet;

use crate::tree::{Node, Tree};

bitflags! {
    /// What an element's class and id say that it is.
    #[derive(Debug, Clone, Copy)]
    pub(crate) struct Hints: u8 {
        /// An advertisement, or a prompt to subscribe or share.
        const PROMOTION = 1;
        /// The site's chrome: navigation, sidebars and footers.
        const CHROME = 1 << 1;
        /// Links to other pages.
        const RELATED = 1 << 2;
        /// What goes with a picture or a player.
        const MEDIA = 1 << 3;
        /// Who wrote something, or when.
        const BYLINE = 1 << 4;
        /// Other notes about an article.
        const NOTE = 1 << 5;
        const COMMENTS = 1 << 6;
        /// A card that opens over the text.
        const POPUP = 1 << 7;
    }
}

/// The pattern of each hint in order, over lower-case words that are separated by spaces.
const WORDS: [&str; 8] = [
    r"adsense|newsletter|sign ?up|outbrain|taboola|sharing|sharedaddy|\b(dfp|shares?|cta|subscribe)\b",
    r"breadcrumb|sidebar|footer|masthead|toolbar|navbar|navigation|\b(nav|menu|skip)\b",
    r"related|recommend|trending|popular|read ?(more|next)|paginat|recirc|promo|sponsor|\b(teaser|pager|tags)\b",
    r"caption|credit|gallery|slideshow|carousel|\b(player|attribution)\b",
    r"byline|dateline|timestamp|username|post ?info|\b(author|date|time|user|meta|published|updated|age)\b",
    r"copyright|disclaimer|disclosure|standfirst|boilerplate|subscription|paywall|\b(bio|dek|kicker|poll|rating|print)\b",
    r"comments?\b|comment(list|form)|disqus|\b(respond|replies)\b",
    r"(rollover|tooltip|popover|hovercard)[ a-z0-9]*(block|content|text|card|body)|popup|\bmodal\b",
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(WORDS.map(|pattern| format!("(?-u){pattern}"))).expect("the patterns are valid")
});

/// Classes that tell an element's state or subject, such as `has-sidebar` or `tag-advertising`.
const NOT_NAMES: [&str; 7] = ["has-", "no-", "with-", "is-", "tag-", "category-", "not-"];

impl Hints {
    /// The hints of every node.
    pub fn of(tree: &Tree) -> Vec<Self> {
        // A highlighter names tokens `comment` and `meta`.
        let in_code = tree.within(|_, node| matches!(node.tag, "pre" | "code"));
        let mut words = String::new();
        let hints = |(node, in_code): (&Node, bool)| {
            words.clear();
            if !in_code {
                split_names(node, &mut words);
            }
            let mut hints = Self::empty();
            hints.set(Self::PROMOTION, words.split(' ').any(is_ad_word));
            if !words.is_empty() && PATTERNS.is_match(&words) {
                hints.extend(PATTERNS.matches(&words).iter().map(|bit| Self::from_bits_retain(1 << bit)));
            }
            hints
        };
        tree.nodes.iter().zip(in_code).map(hints).collect()
    }
}

fn split_names(node: &Node, words: &mut String) {
    // The id of a section or a heading is made from its title, which may be about anything.
    let titled = matches!(node.tag, "section" | "dt") || node.heading_level().is_some();
    let id =
        node.attribute("id").filter(|id| !titled || *id == "comments" && node.attribute("class").is_some());
    let names = [node.attribute("class"), id, node.attribute("itemprop")].into_iter().flatten();
    // Utility classes such as `md:shadow-nav` or `[&_.ad]:hidden` describe something else.
    let is_name =
        |name: &&str| !name.contains([':', '[']) && !NOT_NAMES.iter().any(|start| name.starts_with(start));
    // Digits stay in their word, or a hash such as `x1ad3` would spell one.
    for word in names.flat_map(str::split_whitespace).filter(is_name).flat_map(of_identifier) {
        words.extend([&word, " "]);
    }
}
