//! What authors call things. A class or an id is split into words, and each word may give a hint.
//!
//! The words are those of web design at large. None belongs to one site.

use std::sync::LazyLock;

use followspot_text::words::of_identifier;
use regex::RegexSet;

use crate::tree::{Node, Tree};

/// A set of hints about an element.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hints(u8);

/// What an element's name says that it is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Hint {
    /// An advertisement, or the site asking for something.
    Pitch,
    /// The site's frame around every page.
    Frame,
    /// Pointers to other pages.
    Elsewhere,
    /// What goes with a picture or a player.
    Media,
    /// Who wrote something, or when.
    Stamp,
    /// Other notes about an article.
    Note,
    /// What readers wrote.
    Comments,
    /// A card that opens over the text.
    Popup,
}

/// The pattern of each hint, over lower-case words that are separated by spaces.
const WORDS: [(Hint, &str); 8] = [
    (
        Hint::Pitch,
        r"advert|adsense|newsletter|sign ?up|outbrain|taboola|sharing|sharedaddy|\b(ads?|dfp|shares?|cta|subscribe)\b",
    ),
    (Hint::Frame, r"breadcrumb|sidebar|footer|masthead|toolbar|navbar|navigation|\b(nav|menu|skip)\b"),
    (
        Hint::Elsewhere,
        r"related|recommend|trending|popular|read ?(more|next)|paginat|recirc|promo|sponsor|\b(teaser|pager|tags)\b",
    ),
    (Hint::Media, r"caption|credit|gallery|slideshow|carousel|\b(player|attribution)\b"),
    (
        Hint::Stamp,
        r"byline|dateline|timestamp|username|post ?info|\b(author|date|time|user|meta|published|updated|age)\b",
    ),
    (
        Hint::Note,
        r"copyright|disclaimer|disclosure|standfirst|boilerplate|subscription|paywall|\b(bio|dek|kicker|poll|rating|print)\b",
    ),
    (Hint::Comments, r"comments?\b|comment(list|form)|disqus|\b(respond|replies)\b"),
    (
        Hint::Popup,
        r"(rollover|tooltip|popover|hovercard)[ a-z0-9]*(block|content|text|card|body)|popup|\bmodal\b",
    ),
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(WORDS.map(|(_, pattern)| format!("(?-u){pattern}"))).expect("the patterns are valid")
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
            if words.is_empty() || !PATTERNS.is_match(&words) {
                return Self(0);
            }
            Self(PATTERNS.matches(&words).iter().fold(0, |bits, found| bits | 1 << WORDS[found].0 as u8))
        };
        tree.nodes.iter().zip(in_code).map(hints).collect()
    }

    pub fn has(self, hint: Hint) -> bool {
        self.0 & 1 << hint as u8 != 0
    }

    pub fn any(self) -> bool {
        self.0 != 0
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
