//! Decides whether a page is an article, to be cut down to its body, or is to come back whole.
//!
//! Trimming a listing or a thread loses content, while an untrimmed article only has some clutter. So when in
//! doubt the page comes back whole.

use followspot_text::words::find_in;
use url::Url;

use crate::Metadata;
use crate::article::Body;
use crate::names::Hints;
use crate::series::Series;
use crate::tree::Tree;
use crate::{trim, whole};

/// The least prose that makes an article of a page which does not say that it is one.
const MIN_PROSE: usize = 500;

/// The least prose that makes the posts after it mere comments, on such a page.
const MIN_PROSE_OVER_COMMENTS: usize = 1500;

/// Words in the URL of a discussion.
const THREAD_WORDS: &str = "forum forums thread threads showthread viewtopic discuss discussion discussions \
    questions issues comments";

/// A page's main content.
pub(crate) struct Content {
    /// For each node, whether it belongs.
    pub keep: Vec<bool>,
    /// An article's headline, which is no part of its body.
    pub headline: Option<usize>,
}

pub(crate) fn main_content(tree: &Tree, url: &Url, metadata: &Metadata) -> Content {
    let hints = Hints::of(tree);
    let series = Series::longest(tree, &hints);
    let everything = whole::content(tree, &hints, &series.members);
    let is_thread =
        metadata.has_type(&["DiscussionForumPosting", "QAPage"]) || series.posts && is_thread_url(url);
    if !is_thread && !is_reference(tree, &everything, metadata) {
        let mut body = Body::find(tree, &hints);
        if is_article(tree, &body, &series, &everything, metadata.is_article()) {
            trim::trim(tree, &mut body, &metadata.title);
            let start =
                tree.texts(0..body.keep.len()).find(|&index| body.keep[index] && tree.size[index] > 0);
            let is_headline = |&index: &usize| tree.nodes[index].tag == "h1" && tree.size[index] > 0;
            return Content { headline: (0..start.unwrap_or(0)).rfind(is_headline), keep: body.keep };
        }
    }
    Content { keep: everything, headline: None }
}

fn is_thread_url(url: &Url) -> bool {
    let subdomain = url.host_str().and_then(|host| host.split('.').next());
    let folders = url.path().split(['/', '.']);
    folders.chain(subdomain).any(|word| find_in(THREAD_WORDS, word).is_some())
}

/// Whether the page documents something: it has code, definitions, or headings to link to.
fn is_reference(tree: &Tree, content: &[bool], metadata: &Metadata) -> bool {
    let count = |tags: &[&str]| {
        let shown = |&index: &usize| content[index] && tree.size[index] > 0;
        (0..content.len()).filter(shown).filter(|&index| tags.contains(&tree.nodes[index].tag)).count()
    };
    let anchored = |&index: &usize| {
        let (node, parent) = (&tree.nodes[index], &tree.nodes[tree.nodes[index].parent]);
        let id = node.attribute("id").or(parent.attribute("id").filter(|_| parent.tag == "section"));
        content[index] && node.heading_level().is_some() && id.is_some()
    };
    if metadata.is_article() {
        return count(&["pre"]) > 1;
    }
    metadata.has_type(&["TechArticle", "APIReference"])
        || count(&["pre", "th"]) > 0
        || count(&["dd"]) > 2
        || (0..content.len()).filter(anchored).count() > 1
}

fn is_article(tree: &Tree, body: &Body, series: &Series, content: &[bool], declared: bool) -> bool {
    let (kept, all) = (tree.text_totals(|index| body.keep[index]), tree.text_totals(|index| content[index]));
    let in_series: usize = series.members.iter().map(|&member| kept[member]).sum();
    let in_a_member = series.members.iter().any(|&member| tree.subtree(member).contains(&body.root));
    // What looked like the body is the series, or one ordinary member of it.
    if in_series * 10 > kept[0] * 7 || in_a_member && (!declared || kept[0] * 2 < series.size) {
        return false;
    }
    if declared {
        return body.prose > 0;
    }
    if series.comments && body.prose >= MIN_PROSE_OVER_COMMENTS {
        return true;
    }
    let has_replies = series.posts && series.members.iter().any(|&member| content[member]);
    !has_replies && body.prose >= MIN_PROSE && body.prose * 10 >= all[0] * 6
}
