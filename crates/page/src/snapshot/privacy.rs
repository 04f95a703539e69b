//! Decides which fields are private: no view shows their content, and no run stores it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use followspot_policy::is_within;
use followspot_text::words;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::facts::Element;

static TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    let lines = include_str!("private_terms.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.flat_map(|line| line.split(',')).map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| Term { entry, letters: words::folded(entry).concat() }).collect()
});
static SEARCH: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(TERMS.iter().map(|term| &term.letters)).expect("the terms are few"));

/// A label's first words say what its field is for.
const MAX_WORDS: usize = 200;
const MAX_CAPTION_CHARS: usize = 40;
const PAYMENT_HOSTS: &str = "stripe.com paypal.com braintreegateway.com adyen.com checkout.com razorpay.com \
    paytm.com payu.com squareup.com squarecdn.com worldpay.com cybersource.com klarna.com mollie.com \
    recurly.com bluesnap.com payu.in authorize.net";

/// What is known about a field, apart from its value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "page.ts")]
pub struct FieldHints {
    /// The role that reads give it, such as `textbox`.
    pub role: String,
    /// Its label.
    pub name: String,
    /// An input's type, or the tag of another field. A revealed password is still `password`.
    pub input_type: String,
    /// Its `autocomplete` attribute.
    pub autocomplete: String,
    /// Its `name`, `id`, `aria-label` and `placeholder` attributes.
    pub attributes: Vec<String>,
    /// The host of its frame.
    pub host: String,
}

/// An entry of `private_terms.txt`, which explains its marks.
struct Term {
    entry: &'static str,
    /// Its folded words, joined.
    letters: String,
}

/// What a label, name, id or placeholder says of its field.
struct Evidence {
    private: bool,
    ambiguous: bool,
    qualified: bool,
}

impl Evidence {
    fn of(text: &str) -> Self {
        let (mut letters, mut edges) = (String::new(), vec![0]);
        for word in words::folded_identifier(text).iter().take(MAX_WORDS) {
            letters.push_str(word);
            // `otp1` is one of several boxes, but `pin123` is a generated id.
            let digits = word.bytes().rev().take_while(u8::is_ascii_digit).count();
            edges.extend([letters.len() - if digits <= 2 { digits } else { 0 }, letters.len()]);
        }
        let is_edge = |at: usize| edges.binary_search(&at).is_ok();
        let found: Vec<(&str, Range<usize>)> = SEARCH
            .find_overlapping_iter(&letters)
            .map(|hit| (TERMS[hit.pattern()].entry, hit.range()))
            .filter(|(entry, at)| {
                (entry.starts_with('*') || is_edge(at.start)) && (entry.ends_with('*') || is_edge(at.end))
            })
            .collect();
        let marked = |mark: char| found.iter().filter(move |(entry, _)| entry.starts_with(mark));
        // Only a qualifier that follows the term and ends the text outweighs it: "Password hint".
        let is_outweighed = |end: usize| marked('!').any(|(_, at)| *at == (end..letters.len()));
        Self {
            private: found.iter().any(|(entry, at)| !entry.starts_with(['?', '!']) && !is_outweighed(at.end)),
            ambiguous: marked('?').next().is_some(),
            qualified: marked('!').next().is_some(),
        }
    }
}

/// The text before a field, if it is short enough to be its label.
pub(super) fn caption(preceding_text: &str) -> &str {
    Some(preceding_text.trim()).filter(|text| text.chars().count() <= MAX_CAPTION_CHARS).unwrap_or_default()
}

impl FieldHints {
    /// Of a field in a document at `url`. The text before it is asked for only if it has no label.
    pub fn new<'a>(
        element: &Element,
        role: Option<&str>,
        url: &str,
        preceding_text: impl FnOnce() -> &'a str,
    ) -> Self {
        let mut name = element.labels().iter().map(|(_, text)| text.trim()).collect::<Vec<_>>().join(" ");
        if name.is_empty() {
            element.attr("aria-label").unwrap_or_else(|| caption(preceding_text())).clone_into(&mut name);
        }
        let input_type = match &element.field {
            Some(field) if field.password.is_some() => "password",
            Some(field) => &field.kind,
            None => &element.tag,
        };
        let attributes =
            ["name", "id", "aria-label", "placeholder"].into_iter().filter_map(|name| element.attr(name));
        Self {
            role: role.unwrap_or("textbox").to_owned(),
            name,
            input_type: input_type.to_owned(),
            autocomplete: element.attr("autocomplete").unwrap_or_default().to_owned(),
            attributes: attributes.map(str::to_owned).collect(),
            host: Url::parse(url).ok().and_then(|url| Some(url.host_str()?.to_owned())).unwrap_or_default(),
        }
    }

    pub fn is_private(&self) -> bool {
        let autocomplete = self.autocomplete.to_ascii_lowercase();
        let declared = autocomplete.split_whitespace().any(|token| {
            token.starts_with("cc-") || matches!(token, "one-time-code" | "current-password" | "new-password")
        });
        declared
            || self.input_type == "password"
            || self.is_named_private()
            || PAYMENT_HOSTS.split(' ').any(|host| is_within(self.host.trim_end_matches('.'), host))
    }

    fn is_named_private(&self) -> bool {
        let label = Evidence::of(&self.name);
        // "PIN code (postal)" may well have the name `pin`.
        let is_ordinary = label.qualified || self.autocomplete.contains("postal-code");
        let mut all = self.attributes.iter().map(|text| Evidence::of(text)).chain([label]);
        all.any(|text| text.private || (text.ambiguous && !text.qualified && !is_ordinary))
    }

    /// Whether a private field's value should also be redacted where the page repeats it. Redacting a card's
    /// year or its holder's name would remove ordinary text too.
    pub fn is_worth_redacting(&self, value: &str) -> bool {
        let common = ["cc-name", "cc-given", "cc-family", "cc-exp", "cc-type"];
        let coded = value.chars().any(|c| c.is_ascii_digit()) || self.autocomplete.contains("one-time-code");
        value.chars().count() >= 4
            && (self.input_type == "password" || (coded && self.input_type != "select"))
            && !common.iter().any(|token| self.autocomplete.contains(token))
    }
}
