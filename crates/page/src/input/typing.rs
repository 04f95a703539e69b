//! Whether a field took what was typed into it.

use crate::facts::ElementFlags;
use crate::snapshot::{NodeId, Snapshot};

/// A code editor renders every line of a text that has fewer lines than this.
const MIN_SCROLLED_LINES: usize = 20;
const TAIL_CHARS: usize = 60;
/// A longer text is not looked for outside its field.
const MAX_CONSUMED_BYTES: usize = 2000;

/// How a field takes text, and how much of it can be read back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldKind {
    /// An input or a textarea.
    Native,
    /// An editable region.
    Editable,
    /// It draws its text itself, and declares that it holds lines of it.
    CodeEditor,
    /// Any other that draws its text itself, such as a terminal. It need not show what it is given.
    Terminal,
}

impl FieldKind {
    pub fn of(snapshot: &Snapshot, index: usize) -> Self {
        match snapshot.page.element(index) {
            Some(element) if element.is(ElementFlags::DRAWS_TEXT) => {
                if element.is_true("aria-multiline") {
                    Self::CodeEditor
                } else {
                    Self::Terminal
                }
            }
            Some(element) if element.is(ElementFlags::EDITABLE) => Self::Editable,
            Some(element) if &*element.tag == "textarea" && !snapshot.page.is_visible(index) => {
                Self::Terminal
            }
            _ => Self::Native,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypingResult {
    Exactly,
    /// The same, apart from white space other than indentation.
    Respaced,
    /// With other case or punctuation, or with more around it.
    Reformatted,
    /// Its lines are among those that the field draws.
    Shown,
    /// It is long, and the field draws only the lines near the caret.
    EndShown,
    /// What the field draws does not tell.
    Unconfirmed,
    Reindented,
    Lost,
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// Whether `now` has the lines of `text`, but not with their indentation.
fn is_reindented(text: &str, now: &str) -> bool {
    let join = |text, trim: fn(&str) -> &str| filled_lines(text).map(trim).collect::<Vec<_>>().join("\n");
    let has_lines = |trim| join(now, trim).contains(join(text, trim).trim_start());
    has_lines(str::trim_start) && !has_lines(str::trim_end)
}

/// How many fields, from this one on, hold the text between them, as the boxes of a one-time code do.
pub fn boxes_holding(snapshot: &Snapshot, index: usize, text: &str) -> Option<usize> {
    let wanted = letters_and_digits(text);
    let mut rest = wanted.as_str();
    for (count, field) in (index..snapshot.page.nodes.len()).filter_map(|at| snapshot.field(at)).enumerate() {
        let held = letters_and_digits(&field.value);
        rest = rest.strip_prefix(&held).filter(|_| !held.is_empty())?;
        if rest.is_empty() {
            return (count > 0).then_some(count + 1);
        }
    }
    None
}

/// Whether the page has taken the start of the text out of the field, which still holds `held`, and now
/// shows each word of it once more than `before`: as a tag, or in another field that has the focus.
pub fn shows_outside(field: NodeId, text: &str, held: &str, before: &Snapshot, after: &Snapshot) -> bool {
    let taken = text.trim_end().strip_suffix(held.trim()).filter(|taken| taken.len() <= MAX_CONSUMED_BYTES);
    let taken = taken.unwrap_or_default().to_lowercase();
    let [before, after] = [before, after].map(|snapshot| {
        let focused = snapshot.focused().filter(|&index| snapshot.page.node_id(index) != Some(field));
        let focused = focused.and_then(|index| snapshot.field(index)).map(|field| field.value);
        format!("{} {}", snapshot.text(snapshot.page.all()), focused.unwrap_or_default()).to_lowercase()
    });
    let mut words = taken.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).peekable();
    words.peek().is_some() && words.all(|word| after.matches(word).count() > before.matches(word).count())
}

impl TypingResult {
    /// Compares `text` with what the field held `before` and holds `now`. With `replaced`, it was typed over
    /// all of that.
    pub fn judge(kind: FieldKind, text: &str, before: &str, now: &str, replaced: bool) -> Self {
        let text = &text.replace("\r\n", "\n");
        match kind {
            FieldKind::Native | FieldKind::Editable => Self::of_value(text, before, now),
            FieldKind::CodeEditor | FieldKind::Terminal => {
                match Self::of_drawing(text, before, now, replaced) {
                    Self::Lost if kind == FieldKind::Terminal => Self::Unconfirmed,
                    result => result,
                }
            }
        }
    }

    /// What is drawn has line numbers or a prompt too, and may wrap lines and expand tabs.
    fn of_drawing(text: &str, before: &str, now: &str, replaced: bool) -> Self {
        if text.trim().is_empty() {
            return Self::Unconfirmed;
        }
        let held_already =
            || replaced && filled_lines(text).all(|line| filled_lines(now).any(|at| at == line));
        if now == before && !held_already() {
            return Self::Lost;
        }
        if !text.contains('\t') && is_reindented(text, now) {
            return Self::Reindented;
        }
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let drawn = unspaced(now);
        let is_drawn = |line: &str| drawn.contains(&unspaced(line));
        match filled_lines(text).last() {
            _ if filled_lines(text).all(is_drawn) => Self::Shown,
            Some(last) if is_drawn(last) => Self::EndShown,
            _ => Self::Unconfirmed,
        }
    }

    fn of_value(text: &str, before: &str, now: &str) -> Self {
        if now == text {
            return Self::Exactly;
        }
        if is_reindented(text, now) {
            return Self::Reindented;
        }
        if now.split_whitespace().eq(text.split_whitespace()) {
            return Self::Respaced;
        }
        // In a number, the sign and the decimal point carry meaning.
        if let Ok(number) = text.trim().parse::<f64>() {
            if text.contains('.') && now.trim().parse() == Ok(number) {
                return Self::Reformatted;
            }
            if (number < 0.0 && !now.contains(['-', '−', '(']))
                || (text.contains('.') && !now.contains(['.', ',']))
            {
                return Self::Lost;
            }
        }
        let (wanted, held) = (letters_and_digits(text), letters_and_digits(now));
        let kept =
            if wanted.is_empty() { !text.is_empty() && now.contains(text) } else { held.contains(&wanted) };
        if (kept && now != before)
            || (held == wanted && (!wanted.is_empty() || (text.is_empty() && now != before)))
        {
            return Self::Reformatted;
        }
        let same_end = held.chars().rev().take(TAIL_CHARS).eq(wanted.chars().rev().take(TAIL_CHARS));
        if same_end && now != before && text.lines().count() >= MIN_SCROLLED_LINES {
            Self::EndShown
        } else {
            Self::Lost
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FieldKind::{CodeEditor, Native, Terminal};
    use super::TypingResult::{self, *};

    #[test]
    fn tells_a_reformatted_value_from_a_lost_one() {
        let long = "a line of code\n".repeat(50);
        let cases = [
            ("a\r\n b", "", "a\n b", Exactly),
            ("a  b", "", "a b", Respaced),
            ("a\n\n  b\nc", "", "a\n  b\nc", Respaced),
            ("a\n  b\nc", "", "a\n  b\n  c", Reindented),
            ("a\n  b", "x ", "x a\nb", Reindented),
            ("5550123", "", "(555) 0123", Reformatted),
            ("spring", "SPRING", "SPRING", Reformatted),
            ("Par", "", "Paris", Reformatted),
            ("1.50", "", "1.5", Reformatted),
            ("1.50", "", "1,50 €", Reformatted),
            ("", "12/03", "__/__", Reformatted),
            ("!", "Hi", "Hi!", Reformatted),
            ("fix", "fixed", "fixed", Lost),
            ("-5", "", "5", Lost),
            ("1.50", "", "150", Lost),
            ("abcdef", "", "abc", Lost),
            ("", "old", "old", Lost),
            ("!", "", "", Lost),
            (&long, "", &long[450..], EndShown),
            (&long, "", &long[..100], Lost),
        ];
        for (text, before, now, verdict) in cases {
            assert_eq!(
                TypingResult::judge(Native, text, before, now, true),
                verdict,
                "{text:?} became {now:?}"
            );
        }
    }

    #[test]
    fn claims_no_more_than_an_editor_draws() {
        let cases = [
            (CodeEditor, "a:\n  b", "1", "1\n2\na:\n  b", Shown),
            (CodeEditor, "a:\n  b", "1", "1\n2\na:\n    b", Reindented),
            (CodeEditor, "a:\n\tb", "1", "1\n2\na:\n    b", Shown),
            (CodeEditor, "a\nb\nc", "1", "2\n3\nb\nc", EndShown),
            (CodeEditor, "a", "1\na = 1", "1\na = 1", Lost),
            (CodeEditor, "a = 1", "1\na = 1", "1\na = 1", Shown),
            (Terminal, "ls -l", "$", "$ ls\n-l", Shown),
            (Terminal, "hunter2", "Password:", "Password:", Unconfirmed),
        ];
        for (kind, text, before, now, verdict) in cases {
            assert_eq!(
                TypingResult::judge(kind, text, before, now, true),
                verdict,
                "{text:?} became {now:?}"
            );
        }
    }
}
