//! `type`: into a field in place of what it holds, or at the caret.

use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::input::mouse::MouseButton;
use followspot_browser::script::{NodeDiscovery, functions};
use followspot_page::facts::ElementFlags;
use followspot_page::input::TypingResult;
use followspot_page::snapshot::{Control, ControlState, ControlValue, Snapshot, value_format};
use followspot_text::unicode::shorten;
use futures_util::FutureExt;

use super::slider;
use crate::action::{Action, Actionable, Intent, Settled, mouse_on, takes_text, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{
    Details, ElementProblem, Error, FieldValue, Output, Result, Summary, TypingCheck, Widget,
};

/// Longer text at the caret goes in at once, like a paste.
const MAX_KEYSTROKES: usize = 200;
/// A field that suggests as one types usually waits for a pause first.
const SUGGESTIONS_WAIT: Duration = Duration::from_millis(450);
const MAX_QUOTED_CHARS: usize = 300;

/// The field that is meant: the element itself, or the only one in it.
fn field_in(snapshot: &Snapshot, index: usize) -> std::result::Result<usize, ElementProblem> {
    let mut fields =
        snapshot.controls(snapshot.page.subtree(index)).filter(|(at, _)| takes_text(snapshot, *at));
    match (snapshot.role(index), fields.next(), fields.next()) {
        _ if takes_text(snapshot, index) || slider::position(snapshot, index).is_some() => Ok(index),
        (Some("select"), ..) => Err(ElementProblem::Is(Widget::List)),
        (Some("checkbox" | "radio" | "switch"), ..) => Err(ElementProblem::Is(Widget::Checkbox)),
        (Some("file"), ..) => Err(ElementProblem::Is(Widget::FileInput)),
        (_, Some((only, _)), None) => Ok(only),
        (_, Some(_), Some(_)) => Err(ElementProblem::SeveralFields),
        (Some("combobox" | "listbox"), ..) => Err(ElementProblem::Is(Widget::List)),
        _ => Err(ElementProblem::NotAField),
    }
}

fn suggests(snapshot: &Snapshot, index: usize) -> bool {
    let Some(element) = snapshot.page.element(index) else { return false };
    // Editors declare completion, and seldom offer any for a whole text.
    let declared =
        element.attr("aria-autocomplete").is_some_and(|kind| kind != "none") && element.field.is_some();
    snapshot.role(index) == Some("combobox")
        || declared
        || element.field.as_ref().is_some_and(|field| field.offers_suggestions())
}

/// One `type` call, from the moment that its field is known.
struct Typing<'a> {
    call: &'a Call<'a>,
    field: Element<'a>,
    /// With the secrets filled in.
    text: String,
    secret: bool,
    subject: String,
    /// What the field held at the start.
    before: String,
}

impl<'a> Typing<'a> {
    fn new(call: &'a Call<'a>, snapshot: &Snapshot, index: usize, text: &str) -> Result<Self> {
        let filled = call
            .driver
            .privacy
            .secrets
            .fill(text, &snapshot.page.document_of(index).info.url)
            .map_err(Error::Secret)?;
        let (secret, text) = (filled.is_some(), filled.unwrap_or_else(|| text.to_owned()));
        if snapshot.is_private(index)
            && snapshot.field(index).is_some_and(|field| field.hints.is_worth_redacting(&text))
        {
            call.driver.privacy.secrets.learn(&text);
        }
        Ok(Self {
            call,
            field: call.element_at(snapshot, index)?,
            text,
            secret,
            subject: call.subject(snapshot, index),
            before: snapshot.field(index).map(|field| field.value).unwrap_or_default(),
        })
    }

    fn refuse(&self, why: ElementProblem) -> Error {
        self.call.refuse(&self.subject, why, Details::None)
    }

    fn begin(&self, snapshot: &Snapshot, index: usize) -> Action<'a> {
        let mut action = Action::begin(
            self.call,
            self.field.tab,
            self.field.context.clone(),
            snapshot,
            Some(self.field.node),
        );
        action.idle_wait = if suggests(snapshot, index) && !self.text.is_empty() {
            SUGGESTIONS_WAIT
        } else {
            Duration::ZERO
        };
        action
    }

    /// Types over the selection. All but the last `keystrokes` characters go in at once: one real
    /// key is enough to wake a page that filters on `keyup`.
    async fn send(&self, action: &Action<'_>, keystrokes: usize) -> Result<()> {
        if self.secret {
            let taken: bool =
                self.field.context.call(functions::insert_text(self.field.node.id, &self.text)).await?;
            return if taken { Ok(()) } else { Err(self.refuse(ElementProblem::LostFocus)) };
        }
        let mut keyboard = Keyboard::new(self.field.tab.session()?);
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

    /// How the field compares with the text afterwards, and what a result may say that it holds.
    fn compare(&self, settled: &Settled) -> Option<(TypingResult, FieldValue)> {
        let after = settled.after.as_ref()?;
        let index = after.index_of(self.field.node)?;
        let (held, quote) = (after.field(index)?.value, |text: &str| {
            FieldValue::Shown(shorten(text, MAX_QUOTED_CHARS).into_owned())
        });
        let value = match Control::new(after, index).value {
            _ if held.trim().is_empty() => FieldValue::Empty,
            _ if !self.call.reveals || after.is_private(index) || self.secret => FieldValue::Withheld,
            ControlValue::Shown(shown) => quote(&shown),
            _ if after.page.element(index)?.field.is_some() => FieldValue::Withheld,
            _ => quote(&after.text(after.page.subtree(index))),
        };
        Some((TypingResult::judge(&self.text, &self.before, &held), value))
    }

    /// Checks what the field holds. It may have been reformatted or completed, but must have lost nothing.
    fn verify(self, settled: Settled, replaced: bool) -> Result<Output> {
        let check = match self.compare(&settled) {
            None if settled.after.is_some() => TypingCheck::Detached,
            Some((TypingResult::Exactly, _)) if !self.text.is_empty() => TypingCheck::Exact,
            None | Some((TypingResult::Exactly, _)) => TypingCheck::NotChecked,
            Some((TypingResult::Reformatted, value)) => TypingCheck::Reformatted { value, replaced },
            Some((TypingResult::EndShown, _)) => TypingCheck::EndShown,
            Some((TypingResult::Lost, value)) if !settled.changes.is_empty() && !replaced => {
                TypingCheck::Elsewhere(value)
            }
            Some((TypingResult::Lost, value)) => {
                return Err(self.call.refuse(
                    &self.subject,
                    ElementProblem::NotTyped(value),
                    Details::Changes(settled.changes),
                ));
            }
        };
        let chars = (!self.secret).then(|| self.text.chars().count());
        Ok(self.call.outcome(Summary::Typed { subject: self.subject, chars, check }, settled.changes))
    }
}

/// Puts the focus in a rich editor and selects all. It keeps a selection of its own, which only real input moves.
async fn select_in_editor(typing: &Typing<'_>, ready: &Actionable, action: &Action<'_>) -> Result<()> {
    let call = typing.call;
    if ready.snapshot.focused() != Some(ready.index) {
        action.deliver(mouse_on(&typing.field, ready).click(&MouseButton::Left, 1)).await?;
    }
    if !typing.field.context.call(functions::focus(typing.field.node.id)).await? {
        return Err(typing.refuse(ElementProblem::LostFocus));
    }
    let select_all = [Key::shortcut(call.driver.is_mac().await?), Key::of_char('a')];
    action.deliver(Keyboard::new(typing.field.tab.session()?).press(&select_all)).await
}

/// Puts the text in place of what the field holds.
async fn replace(typing: &Typing<'_>, ready: &Actionable, keystrokes: usize) -> Result<Settled> {
    let element = ready.snapshot.page.element(ready.index).ok_or(BrowserError::Interrupted)?;
    let (context, id) = (&typing.field.context, typing.field.node.id);
    let action = typing.begin(&ready.snapshot, ready.index);
    if let Some(format) = element.field.as_ref().and_then(|field| value_format(&field.kind)) {
        if !context.call(functions::set_value(id, typing.text.trim())).await? {
            return Err(typing.refuse(ElementProblem::Format(format)));
        }
        return action.finish().await;
    }
    // Input through the browser waits for a frame to be drawn, which is most of a call's time.
    if element.field.is_some()
        && keystrokes == 1
        && !typing.text.is_empty()
        && !NodeDiscovery(context).hears_typing()
    {
        let filled = context.call(functions::fill(id, &typing.text));
        let settled = action.finish().await?;
        let refused = filled.now_or_never().is_some_and(|filled| matches!(filled, Ok(false)));
        return if refused { Err(typing.refuse(ElementProblem::LostFocus)) } else { Ok(settled) };
    }
    // To a section of a date, select-all means the whole date.
    let is_editor = element.is(ElementFlags::EDITABLE) && ready.control.role != "spinbutton";
    if is_editor {
        select_in_editor(typing, ready, &action).await?;
    } else if !context.call(functions::focus(id)).await? {
        return Err(typing.refuse(ElementProblem::LostFocus));
    }
    let mut keyboard = Keyboard::new(typing.field.tab.session()?);
    if typing.text.is_empty() {
        action.deliver(keyboard.press(&[Key::parse("Backspace", false).map_err(Error::Key)?])).await?;
    } else {
        typing.send(&action, keystrokes).await?;
    }
    if is_editor && typing.text.contains('\n') {
        // An editor that rebuilds its paragraphs can leave the caret short of the end.
        context.call(functions::caret_to_end(id)).await?;
    }
    action.finish().await
}

pub async fn fill(call: &Call<'_>, element: &Element<'_>, text: &str) -> Result<Output> {
    let usable = |snapshot: &Snapshot, index| {
        let field = field_in(snapshot, index)?;
        if Control::new(snapshot, field).is(ControlState::READ_ONLY) {
            Err(ElementProblem::ReadOnly)
        } else {
            Ok(())
        }
    };
    let mut ready = wait_until_actionable(call, element, Intent::Edit, usable).await?;
    if let Some(inner) = field_in(&ready.snapshot, ready.index).ok().filter(|inner| *inner != ready.index) {
        ready = wait_until_actionable(call, &call.element_at(&ready.snapshot, inner)?, Intent::Edit, usable)
            .await?;
    }
    if slider::position(&ready.snapshot, ready.index).is_some() {
        return slider::slide(call, element, &ready, text).await;
    }
    let typing = Typing::new(call, &ready.snapshot, ready.index, text)?;
    let element = ready.snapshot.page.element(ready.index).ok_or(BrowserError::Interrupted)?;
    let spreads = element.attr("maxlength") == Some("1") && typing.text.len() > 1;
    let is_editor = element.is(ElementFlags::EDITABLE);
    // An editor may answer a lone key by closing a bracket or starting a list.
    let keystrokes =
        if spreads || ready.control.role == "spinbutton" { MAX_KEYSTROKES } else { usize::from(!is_editor) };
    let mut settled = replace(&typing, &ready, keystrokes).await?;
    // A masked field may build its value from key presses alone. Trying again is safe if nothing else came of it.
    let is_idle = settled.changes.is_empty() && (call.reveals || settled.is_inert);
    let is_short = (2..=MAX_KEYSTROKES).contains(&typing.text.len());
    if keystrokes == 1
        && is_short
        && is_idle
        && !typing.secret
        && matches!(typing.compare(&settled), Some((TypingResult::Lost, _)))
    {
        settled = replace(&typing, &ready, MAX_KEYSTROKES).await?;
    }
    typing.verify(settled, !spreads)
}

pub async fn type_text(call: &Call<'_>, target: Option<&str>, text: &str) -> Result<Output> {
    if let Some(target) = target {
        return fill(call, &call.target(target)?, text).await;
    }
    let (action, snapshot) = Action::on_tab(call, call.input_tab()?).await?;
    let index = snapshot.focused().ok_or(Error::NoFocus)?;
    let typing = Typing::new(call, &snapshot, index, text)?;
    let keystrokes = if text.len() > MAX_KEYSTROKES || text.contains('\n') { 0 } else { MAX_KEYSTROKES };
    if !takes_text(&snapshot, index) {
        // A canvas, a terminal or a date's segment listens for keys. To a button, a space is a click.
        if typing.secret || matches!(snapshot.role(index), Some("button" | "link" | "checkbox" | "radio")) {
            return Err(Error::NoFocus);
        }
        typing.send(&action, MAX_KEYSTROKES).await?;
        return Ok(call.outcome(Summary::SentKeys(typing.subject), action.finish().await?.changes));
    }
    if Control::new(&snapshot, index).is(ControlState::READ_ONLY) {
        return Err(typing.refuse(ElementProblem::ReadOnly));
    }
    let action = typing.begin(&snapshot, index);
    typing.send(&action, keystrokes).await?;
    typing.verify(action.finish().await?, false)
}
