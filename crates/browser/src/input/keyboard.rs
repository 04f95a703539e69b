//! Key presses and text.

use followspot_cdp::protocol::input::{DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams};
use followspot_cdp::{Pending, Session};
use serde::de::IgnoredAny;

use super::keys::{ALT, CONTROL, Key, META, SHIFT};

/// The acknowledgement of an input, which comes once the page has handled it.
pub type Ack = Pending<IgnoredAny>;

pub struct Keyboard {
    session: Session,
    held: Vec<Key>,
}

/// The editing command of a shortcut. On macOS the system, not the browser, supplies these.
fn command(key: &Key, modifiers: i64) -> Option<&'static str> {
    let shortcut = modifiers & (CONTROL | META) != 0 && modifiers & ALT == 0;
    Some(match (key.code.as_str(), modifiers & SHIFT != 0) {
        _ if !shortcut => return None,
        ("KeyA", false) => "selectAll",
        ("KeyC", false) => "copy",
        ("KeyX", false) => "cut",
        ("KeyV", false) => "paste",
        ("KeyZ", false) => "undo",
        ("KeyZ", true) => "redo",
        _ => return None,
    })
}

impl Keyboard {
    pub fn new(session: Session) -> Self {
        Self { session, held: Vec::new() }
    }

    pub fn modifiers(&self) -> i64 {
        self.held.iter().fold(0, |bits, key| bits | key.modifier)
    }

    fn send(&self, key: &Key, down: bool) -> Ack {
        let modifiers = self.modifiers() | if key.shifted { SHIFT } else { 0 };
        let text = key.text.clone().filter(|_| down && modifiers & !SHIFT == 0);
        let kind = match (down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        self.session.send_as(DispatchKeyEventParams {
            modifiers: Some(modifiers),
            unmodified_text: text.clone(),
            text,
            key: Some(key.name.clone()),
            code: Some(key.code.clone()),
            windows_virtual_key_code: Some(key.number),
            is_keypad: Some(key.keypad),
            location: (key.modifier != 0).then_some(1),
            commands: command(key, modifiers).filter(|_| down).map(|command| vec![command.to_owned()]),
            ..DispatchKeyEventParams::new(kind)
        })
    }

    pub fn down(&mut self, key: &Key) -> Ack {
        let key = key.under(self.modifiers());
        self.held.push(key.clone());
        self.send(&key, true)
    }

    /// Lets go of every key, the last first.
    pub fn release(&mut self) -> Option<Ack> {
        let mut last = None;
        while let Some(key) = self.held.pop() {
            last = Some(self.send(&key, false));
        }
        last
    }

    pub fn press(&mut self, chord: &[Key]) -> Option<Ack> {
        for key in chord {
            self.down(key);
        }
        self.release()
    }

    /// Puts text in at the caret in one step, as an input method does.
    pub fn insert(&self, text: &str) -> Ack {
        self.session.send_as(InsertTextParams::new(text))
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.release();
    }
}
