//! Markdown syntax: escapes, code and link targets.

use crate::tree::Tree;

/// Escapes what would otherwise be read as markup, and no more, since each escape costs a token.
pub(crate) fn escape(text: &str, starts_line: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let next = text[at + c.len_utf8()..].chars().next();
        let spaced = previous == ' ' && next == Some(' ') && at > 0;
        let special = match c {
            '\\' | '`' | '[' | ']' => true,
            '*' => !spaced,
            '_' => !(spaced || previous.is_alphanumeric() && next.is_some_and(char::is_alphanumeric)),
            '<' => next.is_none_or(|next| next.is_ascii_alphabetic() || matches!(next, '/' | '!' | '?')),
            '#' | '>' | '~' => starts_line && at == 0,
            '-' | '+' | '=' => starts_line && at == 0 && next.is_none_or(|next| next == ' ' || next == c),
            '.' | ')' => starts_line && at > 0 && at == digits && next.is_none_or(|next| next == ' '),
            _ => false,
        };
        if special {
            escaped.push('\\');
        }
        escaped.push(c);
        previous = c;
    }
    escaped
}

/// Backticks, at least `least` of them, that nothing in `code` can close.
fn ticks(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(crate) fn code_span(code: &str) -> String {
    let ticks = ticks(code, 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

pub(crate) fn fence(code: &str, language: &str) -> String {
    let ticks = ticks(code, 3);
    format!("{ticks}{language}\n{code}\n{ticks}")
}

/// The language of a `pre`, from the class that highlighters put on it, in it or around it.
pub(crate) fn language<'a>(tree: &Tree<'a>, pre: usize) -> &'a str {
    let near = tree.children(pre).take(2).chain([pre]).chain(tree.ancestors(pre).take(2));
    let classes =
        near.filter_map(|index| tree.nodes[index].attribute("class")).flat_map(str::split_whitespace);
    let prefixes = ["language-", "lang-", "highlight-source-", "highlight-"];
    let mut names = classes.filter_map(|class| prefixes.iter().find_map(|prefix| class.strip_prefix(prefix)));
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c));
    names.find(is_name).filter(|name| !matches!(*name, "default" | "none")).unwrap_or_default()
}

/// An absolute URL as a link's target, if a reader could follow it.
pub(crate) fn link_target(href: &str) -> Option<String> {
    crate::is_followable(href).then(|| href.replace('(', "%28").replace(')', "%29").replace(' ', "%20"))
}
