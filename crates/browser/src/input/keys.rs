//! Keys by the names that models use, as a US keyboard sends them.

/// Why a list of keys cannot be pressed.
#[derive(Debug)]
pub enum KeyError {
    Unknown(String),
    /// There are none, or more than this.
    Count(usize),
}

type Result<T> = std::result::Result<T, KeyError>;

const MAX_KEYS: usize = 100;

pub const ALT: i64 = 1;
pub const CONTROL: i64 = 2;
pub const META: i64 = 4;
pub const SHIFT: i64 = 8;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Key {
    /// The DOM's `key`, `code` and `keyCode`.
    pub name: String,
    pub code: String,
    pub number: i64,
    /// What it types.
    pub text: Option<String>,
    /// Its bit, if it is a modifier.
    pub modifier: i64,
    /// It is typed with Shift down.
    pub shifted: bool,
    pub keypad: bool,
}

/// Each key's DOM name, its key code, and its other names.
const NAMED: [(&str, i64, &str); 25] = [
    ("Enter", 13, "return"),
    ("Tab", 9, ""),
    ("Escape", 27, "esc"),
    ("Backspace", 8, ""),
    ("Delete", 46, "del"),
    ("Insert", 45, "ins"),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, "pgup prior"),
    ("PageDown", 34, "pgdn next"),
    ("ArrowLeft", 37, "left leftarrow"),
    ("ArrowUp", 38, "up uparrow"),
    ("ArrowRight", 39, "right rightarrow"),
    ("ArrowDown", 40, "down downarrow"),
    ("Shift", 16, "shiftleft shiftright"),
    ("Control", 17, "ctrl controlleft controlright controlormeta mod"),
    ("Alt", 18, "option opt altleft altright"),
    ("Meta", 91, "cmd command super win windows metaleft metaright"),
    ("CapsLock", 20, ""),
    ("NumLock", 144, ""),
    ("ScrollLock", 145, ""),
    ("Pause", 19, "break"),
    ("PrintScreen", 44, "print"),
    ("ContextMenu", 93, "menu apps"),
    ("Clear", 12, ""),
];

/// Each punctuation key's code, key code and two characters.
const PUNCTUATION: [(&str, i64, &str); 12] = [
    ("Space", 32, "  "),
    ("Backquote", 192, "`~"),
    ("Minus", 189, "-_"),
    ("Equal", 187, "=+"),
    ("BracketLeft", 219, "[{"),
    ("BracketRight", 221, "]}"),
    ("Backslash", 220, "\\|"),
    ("Semicolon", 186, ";:"),
    ("Quote", 222, "'\""),
    ("Comma", 188, ",<"),
    ("Period", 190, ".>"),
    ("Slash", 191, "/?"),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";
const KEYPAD: [(&str, i64, char); 5] = [
    ("Multiply", 106, '*'),
    ("Add", 107, '+'),
    ("Subtract", 109, '-'),
    ("Decimal", 110, '.'),
    ("Divide", 111, '/'),
];

impl Key {
    pub fn of_char(c: char) -> Self {
        let digit = SHIFTED_DIGITS.find(c).and_then(|at| char::from_digit(u32::try_from(at).ok()?, 10));
        let (code, number, shifted) = match (c, digit, PUNCTUATION.iter().find(|(.., pair)| pair.contains(c)))
        {
            ('\n' | '\r', ..) => return Self::named("enter").unwrap_or_default(),
            ('\t', ..) => return Self::named("tab").unwrap_or_default(),
            ('a'..='z' | 'A'..='Z', ..) => {
                (format!("Key{}", c.to_ascii_uppercase()), c.to_ascii_uppercase() as i64, c.is_uppercase())
            }
            ('0'..='9', ..) => (format!("Digit{c}"), c as i64, false),
            (_, Some(digit), _) => (format!("Digit{digit}"), digit as i64, true),
            (_, _, Some((code, number, pair))) => ((*code).to_owned(), *number, !pair.starts_with(c)),
            _ => (String::new(), 0, false),
        };
        Self { name: c.into(), code, number, text: Some(c.into()), shifted, ..Self::default() }
    }

    /// The key that types a character in a field. Enter and Tab would submit the form or leave the field,
    /// and a `keypress` holds only one UTF-16 unit.
    pub fn typing(c: char) -> Option<Self> {
        (!c.is_control() && c.len_utf16() == 1).then(|| Self::of_char(c))
    }

    pub fn shift() -> Self {
        Self::named("shift").unwrap_or_default()
    }

    /// `name` is in lower case, with no separators.
    fn named(name: &str) -> Option<Self> {
        let is = |other: &str| other.eq_ignore_ascii_case(name);
        if let Some((key, number, _)) =
            NAMED.iter().find(|(key, _, others)| is(key) || others.split_whitespace().any(is))
        {
            let modifier = [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)]
                .iter()
                .find(|(known, _)| known == key);
            return Some(Self {
                name: (*key).to_owned(),
                code: format!("{key}{}", if modifier.is_some() { "Left" } else { "" }),
                number: *number,
                text: (*key == "Enter").then(|| "\r".to_owned()),
                modifier: modifier.map_or(0, |(_, bit)| *bit),
                ..Self::default()
            });
        }
        if let Some(number) = name
            .strip_prefix('f')
            .and_then(|digits| digits.parse::<i64>().ok())
            .filter(|n| (1..=24).contains(n))
        {
            return Some(Self {
                name: format!("F{number}"),
                code: format!("F{number}"),
                number: 111 + number,
                ..Self::default()
            });
        }
        if let Some(rest) = name.strip_prefix("numpad").or_else(|| name.strip_prefix("kp")) {
            let (key, code, number) =
                match (rest.as_bytes(), KEYPAD.iter().find(|(known, ..)| known.eq_ignore_ascii_case(rest))) {
                    (&[digit @ b'0'..=b'9'], _) => (Self::of_char(digit.into()), rest, 48 + i64::from(digit)),
                    (b"enter", _) => (Self::of_char('\n'), "Enter", 13),
                    (_, known) => known.map(|(code, number, c)| (Self::of_char(*c), *code, *number))?,
                };
            return Some(Self { code: format!("Numpad{code}"), number, keypad: true, shifted: false, ..key });
        }
        let spelled =
            name.strip_prefix("key").or_else(|| name.strip_prefix("digit")).filter(|rest| rest.len() == 1);
        let alias = [("plus", "+"), ("spacebar", " "), ("dot", "."), ("equals", "="), ("dash", "-")]
            .into_iter()
            .find(|(known, _)| is(known));
        let characters = spelled
            .or(alias.map(|(_, c)| c))
            .or_else(|| PUNCTUATION.iter().find(|(code, ..)| is(code)).map(|(.., pair)| *pair));
        characters?.chars().next().map(Self::of_char)
    }

    /// Control and Meta both mean the one that the browser's platform uses for shortcuts.
    pub fn parse(name: &str, mac: bool) -> Result<Self> {
        let mut chars = name.chars();
        let key = match (chars.next(), chars.next()) {
            (Some(only), None) => Some(Self::of_char(only)),
            _ => Self::named(&name.to_lowercase().replace(['_', ' ', '-'], "")),
        };
        let key = key.ok_or_else(|| {
            KeyError::Unknown(
                followspot_text::unicode::shorten(&followspot_text::unicode::one_line(name), 24).into_owned(),
            )
        })?;
        Ok(if key.modifier & (CONTROL | META) == 0 { key } else { Self::shortcut(mac) })
    }

    pub fn shortcut(mac: bool) -> Self {
        Self::named(if mac { "meta" } else { "control" }).unwrap_or_default()
    }

    /// The key as it reads with these modifiers down. `Control+A` means the A key, not Shift too.
    #[must_use]
    pub fn under(&self, modifiers: i64) -> Self {
        let Some(c) = self.name.chars().next().filter(|_| self.name.len() == 1 && !self.keypad) else {
            return self.clone();
        };
        let pair = PUNCTUATION
            .iter()
            .find(|(.., pair)| pair.starts_with(c))
            .and_then(|(.., pair)| pair.chars().nth(1));
        let digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
        match modifiers {
            0 => self.clone(),
            _ if modifiers & SHIFT == 0 => Self::of_char(c.to_ascii_lowercase()),
            _ => Self::of_char(pair.or(digit).unwrap_or(c.to_ascii_uppercase())),
        }
    }
}

/// Keys that go down in order, and come up in reverse.
pub type Chord = Vec<Key>;

/// Reads `["Control", "a"]`, `["Control+a"]` and `["Tab", "Tab", "Enter"]`: each key that is no modifier ends a chord.
pub fn chords(names: &[String], mac: bool) -> Result<Vec<Chord>> {
    if names.is_empty() || names.len() > MAX_KEYS {
        return Err(KeyError::Count(MAX_KEYS));
    }
    let (mut chords, mut chord) = (Vec::new(), Vec::new());
    for name in names {
        let (joined, plus) = match name.strip_suffix("++") {
            Some(rest) => (rest, Some("+")),
            None => (name.as_str(), None),
        };
        let parts = if name.len() == 1 {
            vec![name.as_str()]
        } else {
            joined.splitn(8, '+').map(str::trim).chain(plus).collect()
        };
        for part in parts {
            let key = Key::parse(part, mac)?;
            let ends = key.modifier == 0;
            chord.push(key);
            if ends {
                chords.push(std::mem::take(&mut chord));
            }
        }
    }
    chords.extend((!chord.is_empty()).then_some(chord));
    Ok(chords)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(names: &[&str]) -> Vec<String> {
        let names: Vec<_> = names.iter().map(|name| (*name).to_owned()).collect();
        let code = |chord: &Chord| chord.iter().map(|key| key.code.as_str()).collect::<Vec<_>>().join("+");
        chords(&names, false).map(|chords| chords.iter().map(code).collect()).unwrap_or_default()
    }

    #[test]
    fn reads_keys_as_models_spell_them() {
        let cases: [(&[&str], &[&str]); 9] = [
            (&["ctrl", "A"], &["ControlLeft+KeyA"]),
            (&["Cmd+Shift+z"], &["ControlLeft+ShiftLeft+KeyZ"]),
            (&["Control++"], &["ControlLeft+Equal"]),
            (&["TAB", "page_down", "Return"], &["Tab", "PageDown", "Enter"]),
            (&["+", " ", "slash"], &["Equal", "Space", "Slash"]),
            (&["kp_0", "NumpadEnter", "F12"], &["Numpad0", "NumpadEnter", "F12"]),
            (&["Shift"], &["ShiftLeft"]),
            (&["hello"], &[]),
            (&[""], &[]),
        ];
        for (names, expected) in cases {
            assert_eq!(codes(names), expected, "{names:?}");
        }
    }
}
