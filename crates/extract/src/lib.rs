//! Extracts a rendered page's main content as text or Markdown. Nothing here touches a browser.
//!
//! A [`Document`] is the visible part of a page. Its main content is one of two things. An article is cut down
//! to its body: `dom_smoothie` says where the prose is, and the element around that prose is then cleared of
//! boilerplate by tag, class name and style. Any other page, such as docs, a listing or a thread, comes back
//! whole, less the site's chrome (its navigation, sidebars and footer).
//!
//! Each step only marks nodes as kept, and one writer turns kept nodes into text or Markdown. The
//! design turned down was to hand the page's HTML to an extractor and take its output: that parses
//! the page a second time, and forgets what was drawn where.

mod article;
mod choose;
mod cookie_banner;
mod locate;
mod markdown;
mod metadata;
mod names;
mod rendered;
mod series;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod trim;
mod whole;
mod write;

use std::borrow::Cow;
use std::collections::HashSet;

use followspot_page::snapshot::Snapshot;
use followspot_text::{injection, unicode, vocabulary};

use serde::Deserialize;
use ts_rs::TS;
use url::Url;

pub use cookie_banner::{BANNER_WORDS, BannerCandidate};
pub use metadata::Metadata;
use tree::Tree;

/// The longest summary, in UTF-16 code units.
const MAX_SUMMARY: usize = 400;

/// The most links, and the most images, that are listed.
pub const MAX_URLS: usize = 10_000;

/// The walk truncates a URL at one byte more than this, so a longer one is left out.
const MAX_URL_BYTES: usize = 1999;

/// A page with less text than this, outside links and the site's chrome, may still be loading.
const MIN_CONTENT_BYTES: usize = 300;

/// How content is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "extract.ts", rename = "WebFetchFormat")]
pub enum Format {
    #[default]
    Text,
    Markdown,
}

/// Redacts secrets in a text.
pub type Redact<'s> = dyn Fn(&str) -> Cow<'_, str> + 's;

/// The visible part of a page.
pub struct Document<'a> {
    tree: Tree<'a>,
    url: &'a Url,
}

/// Signs of whether a page has finished showing its content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the page")]
pub struct LoadState {
    /// The amount of visible text, in bytes that are not spaces.
    pub size: usize,
    /// Whether there is next to nothing beyond links and the site's chrome.
    pub thin: bool,
    /// Whether there is nothing at all beyond them, and little of them.
    pub empty: bool,
    /// Whether something says that it is loading.
    pub placeholder: bool,
    /// Whether anything that matches the caller's selector has text.
    pub selected: bool,
}

impl<'a> Document<'a> {
    /// `snapshot` comes from a walk with `all_elements`. Each text passes through `redact` first, since
    /// Markdown's escapes would hide a secret from a later search.
    pub fn new(snapshot: &'a Snapshot, url: &'a Url, redact: &Redact) -> Self {
        Self { tree: Tree::new(rendered::nodes(snapshot, redact), &url[..url::Position::AfterQuery]), url }
    }

    /// The main content, and a summary: the page's description, or else the content's lead.
    pub fn main(&self, metadata: &Metadata, format: Format) -> (String, String) {
        let tree = &self.tree;
        let choose::Content { mut keep, headline } = choose::main_content(tree, self.url, metadata);
        let lead = || {
            let is_lead = |line: &&tree::Line| {
                tree.nodes[line.block].heading_level().is_none()
                    && article::is_prose(tree, line, |index| keep[index])
            };
            let lead = tree.lines.iter().find(is_lead).map_or(0..keep.len(), |line| line.nodes.clone());
            let lines = tree.lines.iter().filter(|line| lead.contains(&line.nodes.start));
            let texts =
                lines.map(|line| tree.text(tree.texts(line.nodes.clone()).filter(|&index| keep[index])));
            texts.filter(|text| !text.is_empty()).take(MAX_SUMMARY).collect::<Vec<_>>().join(" ")
        };
        let description = unicode::one_line(&metadata.description);
        // No person sees the description, so it is not used if it holds an injection phrase.
        let is_usable = !description.is_empty() && injection::find(&description).is_none();
        let summary = summary_of(&if is_usable { description } else { lead() });
        // Plain text leaves a declared article's headline to `title`. Markdown keeps every heading.
        if let Some(headline) = headline.filter(|_| format == Format::Markdown || !metadata.is_article()) {
            keep[tree.subtree(headline)].fill(true);
        }
        let content = write::write(tree, &keep, format);
        (if content.is_empty() { self.all_text(format) } else { content }, summary)
    }

    /// All of the visible text.
    pub fn all_text(&self, format: Format) -> String {
        write::write(&self.tree, &vec![true; self.tree.nodes.len()], format)
    }

    /// The text of the elements that match the caller's selector.
    pub fn selection(&self, format: Format) -> String {
        let inside = self.tree.within(|_, node| node.selected);
        let nodes = self.tree.nodes.iter().enumerate();
        let matches = nodes.filter(|&(index, node)| node.selected && (index == 0 || !inside[node.parent]));
        write::write_each(&self.tree, matches.map(|(index, _)| index), format)
    }

    /// The URLs of the page's links, each once, in order.
    pub fn links(&self) -> Vec<String> {
        self.urls("a", "href")
    }

    /// The URLs of the page's images, each once, in order.
    pub fn images(&self) -> Vec<String> {
        self.urls("img", "src")
    }

    fn urls(&self, tag: &str, attribute: &str) -> Vec<String> {
        let mut seen = HashSet::new();
        let elements = self.tree.nodes.iter().filter(|node| node.tag == tag);
        let all = elements.filter_map(|node| node.attribute(attribute));
        let usable = all.filter(|url| is_followable(url) && seen.insert(*url));
        usable.take(MAX_URLS).map(str::to_owned).collect()
    }

    /// Whether the page looks as if it is still loading.
    pub fn load_state(&self) -> LoadState {
        let tree = &self.tree;
        let is_loading_text = |line: &tree::Line| {
            let texts = tree.texts(line.nodes.clone());
            texts.clone().map(|index| tree.size[index]).sum::<usize>() < 40
                && vocabulary::is_loading_message(&tree.text(texts))
        };
        let is_busy = |node: &tree::Node| {
            node.attribute("aria-busy") == Some("true")
                || node.attribute("class").is_some_and(vocabulary::is_loading_class)
        };
        let own = whole::own_text(tree)[0];
        LoadState {
            size: tree.size[0],
            thin: own < MIN_CONTENT_BYTES,
            empty: own == 0 && tree.size[0] < MIN_CONTENT_BYTES,
            placeholder: tree.nodes.iter().any(is_busy) || tree.lines.iter().any(is_loading_text),
            selected: tree.nodes.iter().zip(&tree.size).any(|(node, &size)| node.selected && size > 0),
        }
    }
}

/// The start of a text, on one line.
pub fn summary_of(text: &str) -> String {
    let mut summary = text.split_whitespace().take(MAX_SUMMARY).collect::<Vec<_>>().join(" ");
    if cut(&mut summary, MAX_SUMMARY - 1) {
        summary.push('…');
    }
    summary
}

/// Whether an absolute URL is one that a reader could follow.
fn is_followable(url: &str) -> bool {
    let schemes = ["http://", "https://", "mailto:", "tel:"];
    url.len() <= MAX_URL_BYTES && schemes.iter().any(|scheme| url.starts_with(scheme))
}

/// Cuts `text` to at most `limit` UTF-16 code units, as JavaScript counts a length, and between
/// words if a space is near. Returns whether anything was cut.
pub fn cut(text: &mut String, limit: usize) -> bool {
    let mut units = 0;
    let past = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > limit
    });
    let Some((end, next)) = past else { return false };
    let space = text[..end + next.len_utf8()].rfind(char::is_whitespace);
    text.truncate(space.filter(|&space| end - space <= (end / 10).min(40)).unwrap_or(end));
    true
}
