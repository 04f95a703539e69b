//! Parses a `find` query, and scores how well words match it.

use followspot_text::words::{find_in, folded};

const MAX_TERMS: usize = 24;
const STOP_WORDS: &str = "a an the of to for in on at by with and or that this is it its my me find element labelled \
    labeled named called says saying text next near containing row";

/// Words that name a kind of control, with the roles that each stands for.
const KINDS: [(&str, &str); 10] = [
    ("button btn icon", "button clickable"),
    ("link", "link"),
    (
        "input field box textbox textarea bar editor",
        "textbox searchbox combobox spinbutton date time datetime file",
    ),
    ("dropdown select combobox picker menu list", "select combobox listbox"),
    ("checkbox toggle switch", "checkbox switch menuitemcheckbox"),
    ("radio", "radio menuitemradio"),
    ("tab", "tab"),
    ("slider", "slider"),
    ("option item", "option menuitem treeitem radio"),
    ("heading title", "heading"),
];

/// Groups of synonyms. A synonym matches, though less well than the query's own words.
const SYNONYMS: [&[&str]; 11] = [
    &["log in", "login", "sign in", "signin", "log on"],
    &["log out", "logout", "sign out", "signout"],
    &["sign up", "signup", "register", "create account"],
    &["e mail", "email"],
    &["user name", "username"],
    &["check out", "checkout"],
    &["cart", "basket"],
    &["close", "dismiss", CROSS],
    &["delete", "remove", "trash"],
    &["settings", "preferences", "gear", "cog"],
    &["previous", "prev"],
];
const CROSS: &str = "×";

fn synonyms(term: &str) -> &'static [&'static str] {
    SYNONYMS.into_iter().find(|phrases| phrases.contains(&term)).unwrap_or_default()
}

/// Whether `words` start with those of `phrase`.
fn starts_with_phrase(words: &[String], phrase: &str) -> bool {
    words.iter().take(phrase.split(' ').count()).eq(phrase.split(' '))
}

/// The words to match by. A cross on its own is one too.
pub(crate) fn words(text: &str) -> Vec<String> {
    if matches!(text.trim(), CROSS | "✕" | "✖" | "╳") {
        return vec![CROSS.to_owned()];
    }
    folded(text)
}

fn stem(word: &str) -> &str {
    let stem = ["ies", "es", "s", "y", "e"].into_iter().find_map(|ending| word.strip_suffix(ending));
    stem.filter(|stem| stem.len() >= 3).unwrap_or(word)
}

/// A parsed `find` query.
#[derive(Debug)]
pub struct Query {
    /// The words that a match should hold.
    pub(crate) terms: Vec<String>,
    /// Every word, with stop words and kinds of control.
    pub(crate) phrase: Vec<String>,
    /// The roles that its words ask for.
    pub(crate) roles: Vec<&'static str>,
    /// The query itself, for one with no words, such as `×`.
    pub(crate) literal: String,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut phrase = words(text);
        phrase.truncate(MAX_TERMS);
        let among = |list: &str, word: &str| list.split(' ').any(|entry| stem(entry) == stem(word));
        let kind = |word: &str| KINDS.iter().find(|(names, _)| among(names, word));
        let roles =
            phrase.iter().filter_map(|word| kind(word)).flat_map(|(_, roles)| roles.split(' ')).collect();
        let is_stop_word = |word: &str| find_in(STOP_WORDS, word).is_some();
        let (mut terms, mut rest) = (Vec::new(), &phrase[..]);
        while let Some(word) = rest.first() {
            let known = SYNONYMS.into_iter().flatten().find(|synonym| starts_with_phrase(rest, synonym));
            let term = known.copied().unwrap_or(word);
            if kind(term).is_none() && !is_stop_word(term) {
                terms.push(term.to_owned());
            }
            rest = &rest[term.split(' ').count()..];
        }
        if terms.is_empty() {
            terms.clone_from(&phrase);
        }
        Self { terms, phrase, roles, literal: text.trim().to_owned() }
    }

    /// Substrings of which every match holds at least one, for the page script to narrow the walk.
    pub fn needles(&self) -> Vec<String> {
        if self.terms.is_empty() {
            return vec![self.literal.to_lowercase()];
        }
        let phrases =
            self.terms.iter().flat_map(|term| synonyms(term).iter().copied().chain([term.as_str()]));
        phrases
            .filter_map(|synonym| synonym.split(' ').rev().max_by_key(|word| word.len()))
            .map(|word| stem(word).to_owned())
            .collect()
    }

    pub(crate) fn matches_any(&self, text: &str) -> bool {
        self.matches(&words(text)).iter().any(|quality| *quality > 0.0)
    }

    /// Raises each term's quality to its weighted match in `words`, where that is higher.
    pub(crate) fn improve(&self, qualities: &mut [f32], words: &[String], weight: f32) {
        for (quality, other) in qualities.iter_mut().zip(self.matches(words)) {
            *quality = quality.max(other * weight);
        }
    }

    /// For each term, from 0 to 1, how well one of `words` matches it.
    pub(crate) fn matches(&self, words: &[String]) -> Vec<f32> {
        let quality = |term: &str, word: &str| match () {
            () if term == word => 1.0,
            () if stem(term) == stem(word) => 0.9,
            () if term.len() < 3 || term.as_bytes()[0].is_ascii_digit() => 0.0,
            () if word.starts_with(term) => 0.6,
            () if term.len() > 3 && word.contains(term) => 0.4,
            () => 0.0,
        };
        let best = |term: &String| {
            let held = synonyms(term)
                .iter()
                .filter(|synonym| (0..words.len()).any(|at| starts_with_phrase(&words[at..], synonym)));
            let phrases = held.map(|synonym| if synonym == term { 1.0 } else { 0.8 });
            words.iter().map(|word| quality(term, word)).chain(phrases).fold(0.0, f32::max)
        };
        self.terms.iter().map(best).collect()
    }
}
