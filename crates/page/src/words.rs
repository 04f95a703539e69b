//! Words by which pages mark what an element is for. The page script gets them as arguments.

/// In a class name or an id, these mark a cookie banner.
pub const COOKIE: [&str; 2] = ["cookie", "consent"];

/// These mark an advertisement.
pub const AD: [&str; 4] = ["ad", "ads", "advert", "sponsor"];

/// In a field's class, these mark one that offers suggestions as one types.
pub(crate) const SUGGESTIONS: [&str; 4] = ["autocomplete", "typeahead", "suggest", "tt-input"];

/// The text of a busy indicator, as a JavaScript pattern.
pub const BUSY_TEXT: &str = r"^\s*(loading|saving|searching|sending|please wait)\b.{0,20}$";

/// A JavaScript pattern for class names that may mark a cookie banner or an advertisement.
pub fn boilerplate_pattern() -> String {
    let pattern =
        |word: &str| if word.len() > 3 { word.to_owned() } else { format!("(?<![a-z]){word}(?![a-z])") };
    COOKIE.into_iter().chain(AD).map(pattern).collect::<Vec<_>>().join("|")
}
