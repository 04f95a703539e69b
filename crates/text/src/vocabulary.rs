//! Words by which pages mark what an element is for. The page script gets them as arguments.

use std::sync::LazyLock;

use regex::Regex;

/// In a class name or an id, these mark a cookie banner.
pub const COOKIE: [&str; 2] = ["cookie", "consent"];
/// These mark an advertisement; the short ones only as whole words.
const AD: [&str; 3] = ["ad", "ads", "advert"];
/// This marks one too, or else content that thanks a sponsor.
pub const SPONSOR: &str = "sponsor";

const LOADING: &str = "loading|fetching|please wait|one moment|just a moment|redirecting|cargando|carregando\
                       |chargement|caricamento|wird geladen|загрузка|加载中|読み込み中";

/// The text of a busy indicator, as a JavaScript pattern.
pub static BUSY_TEXT: LazyLock<String> =
    LazyLock::new(|| format!(r"^\s*({LOADING}|saving|searching|sending)(?![a-z]).{{0,20}}$"));

/// Whether `text` starts as a loading message does.
pub fn is_loading_message(text: &str) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i)^({LOADING})")).expect("the pattern is valid"));
    START.is_match(text)
}

/// Whether a `class` attribute marks a loading indicator.
pub fn is_loading_class(class: &str) -> bool {
    class.contains("skeleton") || class.contains("spinner")
}

/// Whether a word of a class name or an id marks an advertisement.
pub fn is_ad_word(word: &str) -> bool {
    AD.iter().any(|ad| if ad.len() > 3 { word.contains(ad) } else { word == *ad })
}

/// A JavaScript pattern for class names that may mark a cookie banner or an advertisement.
pub fn boilerplate_pattern() -> String {
    let pattern =
        |word: &str| if word.len() > 3 { word.to_owned() } else { format!("(?<![a-z]){word}(?![a-z])") };
    COOKIE.into_iter().chain(AD).chain([SPONSOR]).map(pattern).collect::<Vec<_>>().join("|")
}
