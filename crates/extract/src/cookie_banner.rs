//! Decides which elements are cookie banners.

use std::sync::LazyLock;

use followspot_text::vocabulary::COOKIE;
use regex::Regex;
use serde::Deserialize;
use ts_rs::TS;

/// An element that is in the flow or has no telling name is page content if it has more text than this.
const MAX_BANNER_CHARS: usize = 2000;

/// An element with one of these in its id, class or label is worth describing.
pub const BANNER_WORDS: [&str; 3] = [COOKIE[0], COOKIE[1], "gdpr"];

static SUBJECT: LazyLock<Regex> =
    LazyLock::new(|| with_words("|ccpa|privacy (choices|preferences|settings)|your privacy|куки"));
static BANNER_NAME: LazyLock<Regex> =
    LazyLock::new(|| with_words("s?[-_]*(banner|notice|bar|wall|law|popup|modal|overlay|consent|dialog)"));

fn with_words(rest: &str) -> Regex {
    Regex::new(&format!("(?i)({}){rest}", BANNER_WORDS.join("|"))).expect("the pattern is valid")
}

/// A visible element that holds a control or a frame, but not the page's main content.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "extract.ts")]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the element")]
pub struct BannerCandidate {
    pub id: u32,
    /// Its id, class and label.
    name: String,
    /// The title and URL of the frame that it is or holds.
    frame: String,
    dialog: bool,
    /// It is a dialog, or is fixed or sticky.
    floating: bool,
    text: String,
    /// The text of each of its links.
    links: Vec<String>,
    has_heading: bool,
    /// The page has other text too. Only gathered for a floating element that is no dialog.
    has_text_behind: bool,
}

impl BannerCandidate {
    pub fn is_cookie_banner(&self) -> bool {
        let is_short = self.text.chars().count() < MAX_BANNER_CHARS;
        if !self.floating {
            return is_short && !self.has_heading && BANNER_NAME.is_match(&self.name);
        }
        if SUBJECT.is_match(&self.name) || SUBJECT.is_match(&self.frame) {
            return true;
        }
        if self.dialog {
            return SUBJECT.is_match(&self.text);
        }
        // A fixed menu may link to a cookie policy, but a banner mentions cookies in its own text.
        let own_text = || self.links.iter().fold(self.text.clone(), |rest, link| rest.replacen(link, "", 1));
        // An app's fixed shell holds all of the page's text, but a banner has something behind it.
        is_short && self.has_text_behind && SUBJECT.is_match(&own_text())
    }
}

#[cfg(test)]
mod tests {
    use super::BannerCandidate as Candidate;

    #[test]
    fn a_banner_is_told_from_content_that_mentions_cookies() {
        let in_flow = |name: &str| Candidate { name: name.into(), ..Candidate::default() };
        let fixed = |text: &str| Candidate {
            floating: true,
            has_text_behind: true,
            text: text.into(),
            ..in_flow("")
        };
        let long = "We use cookies. ".repeat(200);
        for (candidate, expected) in [
            (in_flow("cookies-notice"), true),
            (in_flow("cookie-recipe"), false),
            (Candidate { has_heading: true, ..in_flow("cookie-notice") }, false),
            (fixed("We use Cookies."), true),
            (fixed(&long), false),
            (Candidate { dialog: true, ..fixed(&long) }, true),
            (Candidate { frame: "Consent manager".into(), ..fixed("") }, true),
            (Candidate { has_text_behind: false, ..fixed("Bake cookies") }, false),
            (Candidate { links: vec!["Cookie policy".into()], ..fixed("Home Cookie policy") }, false),
        ] {
            assert_eq!(candidate.is_cookie_banner(), expected, "{candidate:?}");
        }
    }
}
