//! What a model asks `find` for, and how well a text answers it.

const MAX_TERMS: usize = 24;
const FILLER: &str = "a an the of to for in on at by with and or that this is it its my me find element labelled \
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

/// Ways to say one thing. A page's way still matches a model's, though less well than the same words.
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
    SYNONYMS.into_iter().find(|ways| ways.contains(&term)).unwrap_or_default()
}

/// Whether `words` start with those of `phrase`.
fn opens_with(words: &[String], phrase: &str) -> bool {
    words.iter().take(phrase.split(' ').count()).eq(phrase.split(' '))
}

/// The words to match by. A cross on its own is one too.
pub(crate) fn words(text: &str) -> Vec<String> {
    if matches!(text.trim(), CROSS | "✕" | "✖" | "╳") {
        return vec![CROSS.to_owned()];
    }
    followspot_text::words::folded(text)
}

fn stem(word: &str) -> &str {
    let stem = ["ies", "es", "s", "y", "e"].into_iter().find_map(|ending| word.strip_suffix(ending));
    stem.filter(|stem| stem.len() >= 3).unwrap_or(word)
}

#[derive(Debug)]
pub struct Query {
    /// The words that a match should hold.
    pub(crate) terms: Vec<String>,
    /// Every word, fillers and kinds included.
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
        let is_filler = |word: &str| FILLER.split(' ').any(|filler| filler == word);
        let (mut terms, mut rest) = (Vec::new(), &phrase[..]);
        while let Some(word) = rest.first() {
            let known = SYNONYMS.into_iter().flatten().find(|way| opens_with(rest, way));
            let term = known.copied().unwrap_or(word);
            if kind(term).is_none() && !is_filler(term) {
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
        let ways = self.terms.iter().flat_map(|term| synonyms(term).iter().copied().chain([term.as_str()]));
        ways.filter_map(|way| way.split(' ').rev().max_by_key(|word| word.len()))
            .map(|word| stem(word).to_owned())
            .collect()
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
            let held =
                synonyms(term).iter().filter(|way| (0..words.len()).any(|at| opens_with(&words[at..], way)));
            let ways = held.map(|way| if way == term { 1.0 } else { 0.8 });
            words.iter().map(|word| quality(term, word)).chain(ways).fold(0.0, f32::max)
        };
        self.terms.iter().map(best).collect()
    }
}
