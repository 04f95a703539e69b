//! `type`: into a field in place of what it holds, or at the caret.

use std::time::Duration;

use followspot_page::facts::ElementFlags;
use followspot_page::input::TypingResult;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::{Control, ControlState, ControlValue, Snapshot, value_format};
use followspot_text::unicode::shorten;
use futures_util::FutureExt;

use super::slider;
use crate::action::Action;
use crate::answer::Outcome;
use crate::approach::{Intent, Ready};
use crate::call::{Call, Located};
use crate::error::{Error, Result, Unfit};
use crate::input::keyboard::Keyboard;
use crate::input::keys::Key;
use crate::input::mouse::MouseButton;

/// Longer text at the caret goes in at once, like a paste.
const MAX_KEYSTROKES: usize = 200;
/// A field that suggests as one types usually waits for a pause first.
const SUGGESTIONS: Duration = Duration::from_millis(450);
const MAX_QUOTED_CHARS: usize = 300;

pub(super) fn takes_text(snapshot: &Snapshot, index: usize) -> bool {
    let listed = |kind: &str| matches!(kind, "select" | "file");
    snapshot
        .page
        .element(index)
        .is_some_and(|element| element.field.as_ref().is_none_or(|field| !listed(&field.kind)))
        && snapshot.field(index).is_some()
}

/// The field that is meant: the element itself, or the only one in it.
fn field_in(snapshot: &Snapshot, index: usize) -> std::result::Result<usize, Unfit> {
    let mut fields =
        snapshot.controls(snapshot.page.subtree(index)).filter(|(at, _)| takes_text(snapshot, *at));
    match (snapshot.role(index), fields.next(), fields.next()) {
        _ if takes_text(snapshot, index) || slider::position(snapshot, index).is_some() => Ok(index),
        (Some("select"), ..) => Err(Unfit::WrongMember("a list", "select_option")),
        (Some("checkbox" | "radio" | "switch"), ..) => {
            Err(Unfit::WrongMember("a checkbox or radio button", "click"))
        }
        (Some("file"), ..) => Err(Unfit::WrongMember("a file input", "upload_file")),
        (_, Some((only, _)), None) => Ok(only),
        (_, Some(_), Some(_)) => Err(Unfit::SeveralFields),
        (Some("combobox" | "listbox"), ..) => Err(Unfit::WrongMember("a list", "select_option")),
        _ => Err(Unfit::NotAField),
    }
}

fn suggests(snapshot: &Snapshot, index: usize) -> bool {
    let Some(element) = snapshot.page.element(index) else { return false };
    // Editors declare completion, and seldom offer any for a whole text.
    let declared =
        element.attr("aria-autocomplete").is_some_and(|kind| kind != "none") && element.field.is_some();
    snapshot.role(index) == Some("combobox")
        || declared
        || element.field.as_ref().is_some_and(|field| field.suggests.is_some())
}

/// One `type` call, from the moment that its field is known.
struct Entry<'a> {
    call: &'a Call<'a>,
    field: Located,
    /// With the secrets filled in.
    text: String,
    secret: bool,
    subject: String,
    /// What the field held at the start.
    before: String,
}

impl<'a> Entry<'a> {
    fn new(call: &'a Call<'a>, snapshot: &Snapshot, index: usize, text: &str) -> Result<Self> {
        let filled = call.driver.secrets.fill(text, &snapshot.page.document_of(index).info.url)?;
        let (secret, text) = (filled.is_some(), filled.unwrap_or_else(|| text.to_owned()));
        if snapshot.is_private(index)
            && snapshot.field(index).is_some_and(|field| field.hints.is_worth_redacting(&text))
        {
            call.driver.secrets.learn(&text);
        }
        Ok(Self {
            call,
            field: call.locate_node(snapshot, index)?,
            text,
            secret,
            subject: call.mention(snapshot, index),
            before: snapshot.field(index).map(|field| field.value).unwrap_or_default(),
        })
    }

    fn refuse(&self, why: Unfit) -> Error {
        self.call.unfit(&self.subject, why, "")
    }

    fn begin(&self, snapshot: &Snapshot, index: usize) -> Action<'a> {
        let mut action = Action::begin(
            self.call,
            self.field.tab,
            self.field.world.clone(),
            snapshot,
            Some(self.field.target),
        );
        action.linger =
            if suggests(snapshot, index) && !self.text.is_empty() { SUGGESTIONS } else { Duration::ZERO };
        action
    }

    /// Types over the selection. All but the last `keystrokes` characters go in at once: one real
    /// key is enough to wake a page that filters on `keyup`.
    async fn send(&self, action: &Action<'_>, keystrokes: usize) -> Result<()> {
        if self.secret {
            let taken: bool = self.field.world.call("insertHere", (self.field.target.id, &self.text)).await?;
            return if taken { Ok(()) } else { Err(self.refuse(Unfit::LostFocus)) };
        }
        let mut keyboard = Keyboard::new(self.call.session(self.field.tab)?);
        // Enter and Tab would submit the form or leave the field.
        let tail =
            self.text.bytes().rev().take(keystrokes).take_while(|byte| (b' '..=b'~').contains(byte)).count();
        let (bulk, keys) = self.text.split_at(self.text.len() - tail);
        let mut ack = (!bulk.is_empty()).then(|| keyboard.insert(bulk));
        for key in keys.chars().map(Key::of_char) {
            // The page may move the focus on after each, as the boxes of a one-time code do.
            action.deliver(ack.take().filter(|_| keystrokes > 1)).await?;
            ack = keyboard.press(&[key]);
        }
        action.deliver(ack).await
    }

    /// What the field holds afterwards, and how a result may put that.
    fn held(&self, outcome: &Outcome) -> Option<(String, String)> {
        let after = outcome.after.as_ref()?;
        let index = after.index_of(self.field.target)?;
        let value = after.field(index)?.value;
        let words = match Control::new(after, index).value {
            _ if value.trim().is_empty() => "is empty".to_owned(),
            _ if !self.call.reveals || after.is_private(index) || self.secret => {
                "holds something else".to_owned()
            }
            ControlValue::Shown(shown) => format!("holds \"{}\"", shorten(&shown, MAX_QUOTED_CHARS)),
            _ if after.page.element(index)?.field.is_some() => "holds something else".to_owned(),
            _ => format!("holds \"{}\"", shorten(&after.text(after.page.subtree(index)), MAX_QUOTED_CHARS)),
        };
        Some((value, words))
    }

    fn done(&self) -> String {
        match self.text.chars().count() {
            _ if self.secret => format!("Typed the secret into {}.", self.subject),
            0 => format!("Cleared {}.", self.subject),
            count => {
                format!("Typed {count} character{} into {}.", if count == 1 { "" } else { "s" }, self.subject)
            }
        }
    }

    /// Checks what the field holds. It may have been reformatted or completed, but must have lost nothing.
    fn verify(&self, outcome: &Outcome, whole: bool) -> Result<String> {
        let held = self
            .held(outcome)
            .map(|(value, words)| (TypingResult::judge(&self.text, &self.before, &value), words));
        let verdict = match held {
            None if outcome.after.is_some() => " The field has since left the page.".to_owned(),
            None => String::new(),
            Some((TypingResult::Exactly, _)) if self.text.is_empty() => String::new(),
            Some((TypingResult::Exactly, _)) => " It holds exactly that.".to_owned(),
            Some((TypingResult::Reformatted, words)) => {
                format!(
                    " It now {}.",
                    words
                        .replace("something else", if whole { "that, reformatted" } else { "that and more" })
                )
            }
            Some((TypingResult::EndShown, _)) => {
                " It shows the end of that; the rest is scrolled out of view.".to_owned()
            }
            // The rest may have gone to the next box, or become a tag.
            Some((TypingResult::Lost, words)) if !outcome.changes.is_empty() && !whole => {
                format!(" It {}.", words.replace("holds something else", "does not show that itself"))
            }
            Some((TypingResult::Lost, words)) => {
                return Err(self.call.unfit(&self.subject, Unfit::NotTyped(words), &outcome.changes));
            }
        };
        Ok(outcome.answer(self.call, &(self.done() + &verdict), ""))
    }
}

/// Puts the focus in a rich editor and selects all. It keeps a selection of its own, which only real input moves.
async fn select_in_editor(entry: &Entry<'_>, ready: &Ready, action: &Action<'_>) -> Result<()> {
    let call = entry.call;
    if ready.snapshot.focused() != Some(ready.index) {
        action.deliver(call.mouse_on(&entry.field, ready).click(&MouseButton::Left, 1)).await?;
    }
    if !entry.field.world.call::<bool, _>("focus", (entry.field.target.id,)).await? {
        return Err(entry.refuse(Unfit::LostFocus));
    }
    let select_all = [Key::shortcut(call.driver.is_mac().await?), Key::of_char('a')];
    action.deliver(Keyboard::new(call.session(entry.field.tab)?).press(&select_all)).await
}

/// Puts the text in place of what the field holds.
async fn replace(entry: &Entry<'_>, ready: &Ready, keystrokes: usize) -> Result<Outcome> {
    let element = ready.snapshot.page.element(ready.index).ok_or(Error::Interrupted)?;
    let (world, id) = (&entry.field.world, entry.field.target.id);
    let action = entry.begin(&ready.snapshot, ready.index);
    if let Some(format) = element.field.as_ref().and_then(|field| value_format(&field.kind)) {
        if !world.call::<bool, _>("setValue", (id, entry.text.trim())).await? {
            return Err(entry.refuse(Unfit::Format(format)));
        }
        return action.finish().await;
    }
    // Input through the browser waits for a frame to be drawn, which is most of a call's time.
    if element.field.is_some() && keystrokes == 1 && !entry.text.is_empty() && !world.hears_typing() {
        let filled = world.call::<bool, _>("fillHere", (id, &entry.text));
        let outcome = action.finish().await?;
        let refused = filled.now_or_never().is_some_and(|filled| matches!(filled, Ok(false)));
        return if refused { Err(entry.refuse(Unfit::LostFocus)) } else { Ok(outcome) };
    }
    // To a section of a date, select-all means the whole date.
    let is_editor = element.is(ElementFlags::EDITABLE) && ready.control.role != "spinbutton";
    if is_editor {
        select_in_editor(entry, ready, &action).await?;
    } else if !world.call::<bool, _>("focus", (id,)).await? {
        return Err(entry.refuse(Unfit::LostFocus));
    }
    let mut keyboard = Keyboard::new(entry.call.session(entry.field.tab)?);
    if entry.text.is_empty() {
        action.deliver(keyboard.press(&[Key::parse("Backspace", false)?])).await?;
    } else {
        entry.send(&action, keystrokes).await?;
    }
    if is_editor && entry.text.contains('\n') {
        // An editor that rebuilds its paragraphs can leave the caret short of the end.
        world.call::<bool, _>("caretToEnd", (id,)).await?;
    }
    action.finish().await
}

pub(super) async fn fill(call: &Call<'_>, located: &Located, text: &str) -> Result<(String, Outcome)> {
    let usable = |snapshot: &Snapshot, index| {
        let field = field_in(snapshot, index)?;
        if Control::new(snapshot, field).is(ControlState::READ_ONLY) { Err(Unfit::ReadOnly) } else { Ok(()) }
    };
    let mut ready = call.approach(located, Intent::Edit, usable).await?;
    if let Some(inner) = field_in(&ready.snapshot, ready.index).ok().filter(|inner| *inner != ready.index) {
        ready = call.approach(&call.locate_node(&ready.snapshot, inner)?, Intent::Edit, usable).await?;
    }
    if slider::position(&ready.snapshot, ready.index).is_some() {
        return slider::slide(call, located, &ready, text).await;
    }
    let entry = Entry::new(call, &ready.snapshot, ready.index, text)?;
    let element = ready.snapshot.page.element(ready.index).ok_or(Error::Interrupted)?;
    let spreads = element.attr("maxlength") == Some("1") && entry.text.len() > 1;
    let is_editor = element.is(ElementFlags::EDITABLE);
    // An editor may answer a lone key by closing a bracket or starting a list.
    let keystrokes =
        if spreads || ready.control.role == "spinbutton" { MAX_KEYSTROKES } else { usize::from(!is_editor) };
    let mut outcome = replace(&entry, &ready, keystrokes).await?;
    // A masked field may build its value from key presses alone. Trying again is safe if nothing else came of it.
    let is_idle = outcome.changes.is_empty() && (call.reveals || outcome.inert);
    let is_short = (2..=MAX_KEYSTROKES).contains(&entry.text.len());
    if keystrokes == 1 && is_short && is_idle && !entry.secret && entry.verify(&outcome, true).is_err() {
        outcome = replace(&entry, &ready, MAX_KEYSTROKES).await?;
    }
    Ok((entry.verify(&outcome, !spreads)?, outcome))
}

pub(super) async fn type_text(
    call: &Call<'_>,
    name: Option<&str>,
    target: Option<&str>,
    text: &str,
) -> Result<String> {
    let tab = call.front_tab(name)?;
    if let Some(target) = target {
        return Ok(fill(call, &call.locate(target, tab, RefUse::Action)?, text).await?.0);
    }
    let (action, snapshot) = Action::on_tab(call, tab).await?;
    let index = snapshot.focused().ok_or(Error::NoFocus)?;
    let entry = Entry::new(call, &snapshot, index, text)?;
    let keystrokes = if text.len() > MAX_KEYSTROKES || text.contains('\n') { 0 } else { MAX_KEYSTROKES };
    if !takes_text(&snapshot, index) {
        // A canvas, a terminal or a date's segment listens for keys. To a button, a space is a click.
        if entry.secret || matches!(snapshot.role(index), Some("button" | "link" | "checkbox" | "radio")) {
            return Err(Error::NoFocus);
        }
        entry.send(&action, MAX_KEYSTROKES).await?;
        let done = format!("Sent the keys to {}, which is not a text field.", entry.subject);
        return Ok(action.finish().await?.answer(call, &done, crate::answer::UNCHANGED));
    }
    if Control::new(&snapshot, index).is(ControlState::READ_ONLY) {
        return Err(entry.refuse(Unfit::ReadOnly));
    }
    let action = entry.begin(&snapshot, index);
    entry.send(&action, keystrokes).await?;
    entry.verify(&action.finish().await?, false)
}
