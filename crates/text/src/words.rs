//! Splits prose and identifiers into lower-case words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::unicode::is_invisible;

/// Runs of letters and digits, also split between two characters for which `breaks` holds.
fn split(mut text: &str, breaks: impl Fn(char, char) -> bool) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut pairs = text.chars().zip(text.char_indices().skip(1));
        let end = pairs.find(|&(last, (_, c))| !c.is_alphanumeric() || breaks(last, c));
        let word;
        (word, text) = text.split_at(end.map_or(text.len(), |(_, (at, _))| at));
        (!word.is_empty()).then(|| word.to_lowercase())
    })
}

fn is_camel_case(last: char, next: char) -> bool {
    (last.is_lowercase() || last.is_numeric()) && next.is_uppercase()
}

/// Thai, Lao, kana and Han, which are written without spaces.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

/// The entry of a space-separated `list` that equals `word`.
pub fn find_in<'a>(list: &'a str, word: &str) -> Option<&'a str> {
    list.split(' ').find(|entry| *entry == word)
}

/// The words of prose.
pub fn of(text: &str) -> impl Iterator<Item = String> {
    split(text, |_, _| false)
}

/// The words of a class name or an id, with camelCase taken apart.
pub fn of_identifier(text: &str) -> impl Iterator<Item = String> {
    split(text, is_camel_case)
}

/// Words to compare, not to show: without accents, width variants or invisible characters. Each character of
/// a script without spaces is a word.
pub fn folded(text: &str) -> Vec<String> {
    fold(text, |_, _| false)
}

/// [`folded`], with camelCase taken apart.
pub fn folded_identifier(text: &str) -> Vec<String> {
    fold(text, is_camel_case)
}

fn fold(text: &str, breaks: fn(char, char) -> bool) -> Vec<String> {
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c) && !is_invisible(c)).collect();
    split(&plain, |last, next| is_unspaced(last) || is_unspaced(next) || breaks(last, next)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_prose_identifiers_and_unspaced_scripts() {
        assert!(of(" GitHub's café!").eq(["github", "s", "café"]));
        assert!(of_identifier("btn-saveAll2Go_x").eq(["btn", "save", "all2", "go", "x"]));
        assert_eq!(folded("Ca\u{ad}fé ＡＰＩ密钥"), ["cafe", "api", "密", "钥"]);
        assert_eq!(folded_identifier("númeroTarjeta"), ["numero", "tarjeta"]);
        assert_eq!(of("—").count(), 0);
    }
}
