//! Words by which pages mark advertisements, and content that is still loading.

use std::sync::LazyLock;

use regex::Regex;

static LOADING: LazyLock<Regex> = LazyLock::new(|| {
    let words = "loading|fetching|please wait|one moment|just a moment|redirecting|cargando|carregando|chargement\
                 |caricamento|wird geladen|загрузка|加载中|読み込み中";
    Regex::new(&format!("(?i)^({words})")).expect("the pattern is valid")
});

/// Whether `text` starts as a loading message does.
pub fn is_loading_message(text: &str) -> bool {
    LOADING.is_match(text)
}

/// Whether a `class` attribute marks a loading indicator.
pub fn is_loading_class(class: &str) -> bool {
    class.contains("skeleton") || class.contains("spinner")
}

/// Whether a word of a class name or an id marks an advertisement.
pub fn is_ad_word(word: &str) -> bool {
    matches!(word, "ad" | "ads") || word.contains("advert")
}
