//! The typing engine: gives a page the events of a person's typing or pasting.
//!
//! Every method ends with a real key, since a page may take its value only on `keyup`.

use std::time::Duration;

use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::script::functions;
use followspot_page::input::FieldKind;
use followspot_page::snapshot::Snapshot;
use followspot_redact::{Kind, find};
use tokio::time::timeout;

use crate::action::Action;
use crate::call::{Call, Element};
use crate::outcome::Result;

/// Longer text goes in at once.
const MAX_KEYSTROKES: usize = 200;
/// The longest code that is spread over boxes.
const MAX_PACED_KEYSTROKES: usize = 40;
/// How long a full box gets to pass the focus on.
const NEXT_BOX_TIMEOUT_MS: u32 = 150;
/// A page that has begun to navigate leaves calls unanswered.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// A key for each character.
    Keys,
    /// The same with a frame between keys, in which the page may move the focus to the next box of a code.
    PacedKeys,
    /// All but the last character at once, and then its key.
    LastKey,
    /// At once, as from an input method. An editor may answer a lone key by closing a bracket.
    Insert,
    /// A paste event, which an editor takes without indenting or completing it.
    Paste,
}

impl Method {
    /// The method for a field. With `replaces`, the text takes the place of all that it holds.
    pub fn choose(snapshot: &Snapshot, index: usize, text: &str, replaces: bool) -> Self {
        let chars = text.chars().count();
        let is_box = snapshot.page.element(index).is_some_and(|element| {
            max_length(snapshot, index).is_some_and(|max| max < chars)
                || element.rect.is_some_and(|rect| rect.width() <= rect.height() * 1.5)
        });
        let wants_keys = !replaces || snapshot.role(index) == Some("spinbutton");
        match (FieldKind::of(snapshot, index), Self::key_by_key(text)) {
            (FieldKind::CodeEditor, _) => Self::Paste,
            (FieldKind::Native, Some(Self::PacedKeys)) if is_box => Self::PacedKeys,
            (_, Some(_)) if wants_keys => Self::Keys,
            (FieldKind::Native, _) if is_sensitive(snapshot, index, text) => Self::Insert,
            (FieldKind::Native, _) => Self::LastKey,
            (FieldKind::Editable, _) if !text.contains('\n') => Self::Insert,
            _ => Self::Paste,
        }
    }

    /// The most careful way to send a key for each character, unless the text is too long or has several lines.
    pub fn key_by_key(text: &str) -> Option<Self> {
        match text.chars().count() {
            _ if text.contains('\n') => None,
            ..=MAX_PACED_KEYSTROKES => Some(Self::PacedKeys),
            chars => (chars <= MAX_KEYSTROKES).then_some(Self::Keys),
        }
    }
}

/// Whether the text is one to redact. If a page repeated it less its last character, no redaction would know
/// it. An email address is still one without it, and often has suggestions that need the key.
fn is_sensitive(snapshot: &Snapshot, index: usize, text: &str) -> bool {
    snapshot.is_private(index) || find(text).iter().any(|finding| finding.kind != Kind::Email)
}

pub fn max_length(snapshot: &Snapshot, index: usize) -> Option<usize> {
    snapshot.page.element(index)?.attr("maxlength")?.trim().parse().ok()
}

/// Sends input to the element that has the focus.
pub struct TextInput<'a> {
    pub call: &'a Call<'a>,
    pub action: &'a Action<'a>,
    pub field: &'a Element<'a>,
}

impl TextInput<'_> {
    fn keyboard(&self) -> Result<Keyboard> {
        Ok(Keyboard::new(self.field.tab.session()?))
    }

    pub async fn press(&self, chord: &[Key]) -> Result<()> {
        self.action.deliver(self.keyboard()?.press(chord)).await
    }

    /// Follows an edit that no key has made with a key that edits nothing.
    pub async fn end_edit(&self) -> Result<()> {
        self.press(&[Key::shift()]).await
    }

    /// Types over the selection. `false` if the field had lost the focus, and nothing was sent.
    pub async fn send(&self, text: &str, method: Method, replaces: bool) -> Result<bool> {
        match method {
            Method::Keys | Method::PacedKeys => {
                self.keys(text, method == Method::PacedKeys, replaces).await?;
            }
            Method::LastKey => {
                let (start, last) = text.split_at(text.char_indices().last().map_or(0, |(at, _)| at));
                // The browser keeps the order, so the two share a round trip.
                let _sent = (!start.is_empty()).then_some(self.keyboard()?).map(|keys| keys.insert(start));
                self.keys(last, false, replaces).await?;
            }
            Method::Insert => self.insert(text).await?,
            Method::Paste => match self.paste(text).await? {
                Some(true) => self.end_edit().await?,
                Some(false) => self.insert(text).await?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// Like [`Self::send`], from within the field's document. The browser's own input goes wherever the
    /// focus is by then, which another frame can change.
    pub async fn send_secret(&self, text: &str, method: Method) -> Result<bool> {
        let is_pasted = method == Method::Paste && self.paste(text).await? == Some(true);
        if !is_pasted && !self.field.context.call(functions::insert_text(self.field.node.id, text)).await? {
            return Ok(false);
        }
        self.end_edit().await.map(|()| true)
    }

    /// Whether the page took the paste; `None` if the field had lost the focus.
    async fn paste(&self, text: &str) -> Result<Option<bool>> {
        let taken = self.field.context.call(functions::paste(self.field.node.id, text)).await?;
        self.call.set_input_sent(self.call.input_sent() || taken.is_some());
        Ok(taken)
    }

    async fn insert(&self, text: &str) -> Result<()> {
        let _sent = self.keyboard()?.insert(text);
        self.end_edit().await
    }

    async fn keys(&self, text: &str, mut paced: bool, replaces: bool) -> Result<()> {
        for (at, character) in text.char_indices() {
            if paced && at > 0 {
                let ready = self.field.context.call(functions::wait_for_room(NEXT_BOX_TIMEOUT_MS, replaces));
                paced = matches!(timeout(ANSWER_TIMEOUT, ready).await, Ok(Ok(true)));
            }
            match Key::typing(character) {
                Some(key) => self.press(&[key]).await?,
                None => self.insert(&character.to_string()).await?,
            }
        }
        Ok(())
    }
}
