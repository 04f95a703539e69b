//! Whether a field took what was typed into it.

/// A code editor renders every line of a text that has fewer lines than this.
const MIN_SCROLLED_LINES: usize = 20;
const TAIL_CHARS: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypingResult {
    /// The same, apart from white space.
    Exactly,
    /// With other case or punctuation, or with more around it.
    Reformatted,
    /// It is long, and the field draws only the lines near the caret.
    EndShown,
    Lost,
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl TypingResult {
    /// Compares `text` with what the field held `before` and holds `now`.
    pub fn judge(text: &str, before: &str, now: &str) -> Self {
        if now.split_whitespace().eq(text.split_whitespace()) {
            return Self::Exactly;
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
        if same_end && text.lines().count() >= MIN_SCROLLED_LINES { Self::EndShown } else { Self::Lost }
    }
}

#[cfg(test)]
mod tests {
    use super::TypingResult::{self, EndShown, Exactly, Lost, Reformatted};

    #[test]
    fn tells_a_reformatted_value_from_a_lost_one() {
        let long = "a line of code\n".repeat(50);
        let cases = [
            ("a  b", "", "a b", Exactly),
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
            assert_eq!(TypingResult::judge(text, before, now), verdict, "{text:?} became {now:?}");
        }
    }
}
