//! `type`: into a field in place of what it holds, or at the caret.

use std::time::Duration;

use followspot_browser::input::keys::Key;
use followspot_browser::input::mouse::MouseButton;
use followspot_browser::script::functions;
use followspot_page::input::{FieldKind, TypingResult, boxes_holding, shows_outside};
use followspot_page::snapshot::{Control, ControlState, ControlValue, Snapshot, value_format};
use followspot_text::unicode::shorten;
use tokio::time::{Instant, timeout};

use super::slider;
use super::text_input::{ANSWER_TIMEOUT, Method, TextInput, max_length};
use crate::action::{Action, Actionable, Intent, Settled, mouse_on, takes_text, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{
    Details, ElementProblem, Error, FieldValue, Output, Result, Summary, TypingCheck, Widget,
};

/// The most that is read back from a field. One call cannot type as much.
const MAX_CHECKED_CHARS: u32 = 4_000_000;
/// An editor may take a paste asynchronously, and draws it in a later frame.
const PASTE_TIMEOUT: Duration = Duration::from_secs(1);
/// A terminal's echo comes from its server, if at all.
const ECHO_TIMEOUT: Duration = Duration::from_millis(300);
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

/// One `type` call, from the moment that its field is known.
struct Typing<'a> {
    call: &'a Call<'a>,
    field: Element<'a>,
    /// With the secrets filled in.
    text: String,
    secret: bool,
    subject: String,
    kind: FieldKind,
    /// The text takes the place of all that the field holds.
    replaces: bool,
    /// The viewport at the start, and the field in it.
    snapshot: &'a Snapshot,
    index: usize,
    /// What the field held at the start.
    before: String,
}

impl<'a> Typing<'a> {
    async fn new(
        call: &'a Call<'a>,
        snapshot: &'a Snapshot,
        index: usize,
        text: &str,
        replaces: bool,
    ) -> Result<Self> {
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
        let mut typing = Self {
            call,
            field: call.element_at(snapshot, index)?,
            text,
            secret,
            subject: call.subject(snapshot, index),
            kind: FieldKind::of(snapshot, index),
            replaces,
            snapshot,
            index,
            before: String::new(),
        };
        if takes_text(snapshot, index) {
            typing.before = typing.read().await.unwrap_or_default();
        }
        Ok(typing)
    }

    fn refuse(&self, why: ElementProblem) -> Error {
        self.call.refuse(&self.subject, why, Details::None)
    }

    fn begin(&self) -> Action<'a> {
        let mut action = Action::begin(
            self.call,
            self.field.tab,
            self.field.context.clone(),
            self.snapshot,
            Some(self.field.node),
        );
        action.idle_wait = Duration::ZERO;
        action
    }

    fn input<'b>(&'b self, action: &'b Action<'b>) -> TextInput<'b> {
        TextInput { call: self.call, action, field: &self.field }
    }

    /// What the field holds or draws now.
    async fn read(&self) -> Option<String> {
        let text = self.field.context.call(functions::field_text(self.field.node.id, MAX_CHECKED_CHARS));
        timeout(ANSWER_TIMEOUT * 3, text).await.ok()?.ok()?
    }

    fn judge(&self, held: &str) -> TypingResult {
        TypingResult::judge(self.kind, &self.text, &self.before, held, self.replaces)
    }

    async fn next_frame(&self) {
        let _ = timeout(ANSWER_TIMEOUT, self.field.context.call(functions::next_frame())).await;
    }

    /// Types over the selection, and gives an editor time to draw the text.
    async fn send(&self, action: &Action<'_>, method: Method) -> Result<()> {
        let input = self.input(action);
        let is_sent = match &*self.text {
            "" if self.replaces => {
                input.press(&[Key::parse("Backspace", false).map_err(Error::Key)?]).await.map(|()| true)?
            }
            "" => true,
            text if self.secret => input.send_secret(text, method).await?,
            text => input.send(text, method, self.replaces).await?,
        };
        if !is_sent {
            return Err(self.refuse(ElementProblem::LostFocus));
        }
        let until = Instant::now()
            + match self.kind {
                FieldKind::Terminal => ECHO_TIMEOUT,
                FieldKind::Editable | FieldKind::CodeEditor if method == Method::Paste => PASTE_TIMEOUT,
                _ => return Ok(()),
            };
        let is_awaited = |held: String| {
            !self.text.trim().is_empty()
                && matches!(self.judge(&held), TypingResult::Lost | TypingResult::Unconfirmed)
        };
        self.next_frame().await;
        while Instant::now() < until && self.read().await.is_some_and(is_awaited) {
            self.next_frame().await;
        }
        Ok(())
    }

    /// What a result may say that the field holds.
    fn quote(&self, after: &Snapshot, index: usize, held: &str) -> FieldValue {
        let quote = |text: &str| FieldValue::Shown(shorten(text, MAX_QUOTED_CHARS).into_owned());
        match Control::new(after, index).value {
            _ if held.trim().is_empty() => FieldValue::Empty,
            _ if !self.call.reveals || after.is_private(index) || self.secret => FieldValue::Withheld,
            ControlValue::Shown(shown) => quote(&shown),
            _ if after.page.element(index).is_some_and(|element| element.field.is_some()) => {
                FieldValue::Withheld
            }
            _ => quote(&after.text(after.page.subtree(index))),
        }
    }

    /// Checks what became of the text. It may have been reformatted or completed, but must have lost nothing.
    async fn check(&self, settled: &Settled) -> std::result::Result<TypingCheck, ElementProblem> {
        let Some(after) = &settled.after else { return Ok(TypingCheck::NotChecked) };
        let Some(index) = after.index_of(self.field.node) else { return Ok(TypingCheck::Detached) };
        let Some(held) = self.read().await else { return Ok(TypingCheck::Unconfirmed) };
        let value = self.quote(after, index, &held);
        Ok(match self.judge(&held) {
            TypingResult::Exactly | TypingResult::Respaced if self.text.is_empty() => TypingCheck::NotChecked,
            TypingResult::Exactly => TypingCheck::Exact,
            TypingResult::Respaced => TypingCheck::Respaced,
            TypingResult::Reformatted => TypingCheck::Reformatted { value, replaced: self.replaces },
            TypingResult::Shown => TypingCheck::Shown,
            TypingResult::EndShown => TypingCheck::EndShown,
            TypingResult::Unconfirmed => TypingCheck::Unconfirmed,
            TypingResult::Reindented => return Err(ElementProblem::Reindented),
            TypingResult::Lost => match boxes_holding(after, index, &self.text) {
                Some(boxes) => TypingCheck::Spread(boxes),
                None if self.kind == FieldKind::Native
                    && shows_outside(self.field.node, &self.text, &held, self.snapshot, after) =>
                {
                    TypingCheck::Elsewhere(value)
                }
                None => return Err(ElementProblem::NotTyped(value)),
            },
        })
    }

    fn answer(
        self,
        check: std::result::Result<TypingCheck, ElementProblem>,
        settled: Settled,
    ) -> Result<Output> {
        let chars = (!self.secret).then(|| self.text.chars().count());
        let limit = max_length(self.snapshot, self.index).filter(|max| Some(*max) < chars);
        match check {
            Ok(check) => {
                Ok(self.call.outcome(Summary::Typed { subject: self.subject, chars, check }, settled.changes))
            }
            Err(problem) => {
                let details = match limit {
                    Some(max) if settled.changes.is_empty() => Details::MaxLength(max),
                    _ => Details::Changes(settled.changes),
                };
                Err(self.call.refuse(&self.subject, problem, details))
            }
        }
    }

    /// Puts the focus in the field, and selects all that it holds.
    async fn select_all(&self, ready: &Actionable, action: &Action<'_>) -> Result<()> {
        // An editor keeps a selection of its own, which only real input moves. To a section of a date,
        // select-all means the whole date.
        let is_editor = self.kind != FieldKind::Native && ready.control.role != "spinbutton";
        if is_editor && self.kind == FieldKind::Editable && self.snapshot.focused() != Some(self.index) {
            action.deliver(mouse_on(&self.field, ready).click(&MouseButton::Left, 1)).await?;
        }
        if !self.field.context.call(functions::focus(self.field.node.id)).await? {
            return Err(self.refuse(ElementProblem::LostFocus));
        }
        if is_editor {
            let shortcut = Key::shortcut(self.call.driver.is_mac().await?);
            self.input(action).press(&[shortcut, Key::of_char('a')]).await?;
            // It may learn of the selection only from `selectionchange`.
            self.next_frame().await;
        }
        Ok(())
    }

    /// Puts the text in place of what the field holds.
    async fn replace(&self, ready: &Actionable, method: Method) -> Result<Settled> {
        let (context, id, action) = (&self.field.context, self.field.node.id, self.begin());
        let field = self.snapshot.page.element(self.index).and_then(|element| element.field.as_ref());
        if let Some(format) = field.and_then(|field| value_format(&field.kind)) {
            if !context.call(functions::set_value(id, self.text.trim())).await? {
                return Err(self.refuse(ElementProblem::Format(format)));
            }
            self.input(&action).end_edit().await?;
            return action.finish().await;
        }
        self.select_all(ready, &action).await?;
        self.send(&action, method).await?;
        if self.kind == FieldKind::Editable && self.text.contains('\n') {
            // An editor that rebuilds its paragraphs can leave the caret short of the end.
            context.call(functions::caret_to_end(id)).await?;
        }
        action.finish().await
    }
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
        return slider::slide(call, &ready, text).await;
    }
    let typing = Typing::new(call, &ready.snapshot, ready.index, text, true).await?;
    let method = Method::choose(&ready.snapshot, ready.index, &typing.text, true);
    let mut settled = typing.replace(&ready, method).await?;
    let mut check = typing.check(&settled).await;
    // A masked field may build its value from key presses alone, and an editor may refuse a paste.
    let other_method = match method {
        Method::LastKey if typing.text.chars().count() > 1 => Method::key_by_key(&typing.text),
        Method::Insert if typing.kind == FieldKind::Native => Method::key_by_key(&typing.text),
        Method::Paste if typing.kind == FieldKind::Editable => Some(Method::Insert),
        _ => None,
    };
    // Trying again is safe if nothing else came of it.
    let is_idle = settled.changes.is_empty() && (call.reveals || settled.is_inert);
    let is_lost = matches!(check, Err(ElementProblem::NotTyped(_)));
    if let Some(method) = other_method.filter(|_| is_lost && is_idle && !typing.secret) {
        settled = typing.replace(&ready, method).await?;
        check = typing.check(&settled).await;
    }
    typing.answer(check, settled)
}

/// Whether the focus is in a field that holds lines of text, rather than one where Enter runs or sends it.
pub async fn is_in_text_area(call: &Call<'_>) -> Result<bool> {
    let (_, snapshot) = Action::on_tab(call, call.input_tab()?).await?;
    Ok(snapshot.focused().is_some_and(|index| match FieldKind::of(&snapshot, index) {
        FieldKind::Native => snapshot.page.tag(index) == "textarea",
        kind => kind != FieldKind::Terminal,
    }))
}

pub async fn type_text(call: &Call<'_>, target: Option<&str>, text: &str) -> Result<Output> {
    if let Some(target) = target {
        return fill(call, &call.target(target)?, text).await;
    }
    let (action, snapshot) = Action::on_tab(call, call.input_tab()?).await?;
    let index = snapshot.focused().ok_or(Error::NoFocus)?;
    let typing = Typing::new(call, &snapshot, index, text, false).await?;
    if !takes_text(&snapshot, index) {
        // A canvas or a date's segment listens for keys. To a button, a space is a click.
        if typing.secret || matches!(snapshot.role(index), Some("button" | "link" | "checkbox" | "radio")) {
            return Err(Error::NoFocus);
        }
        typing.send(&action, Method::key_by_key(text).map_or(Method::Paste, |_| Method::Keys)).await?;
        let changes = action.finish().await?.changes;
        return Ok(call.outcome(Summary::SentKeys(typing.subject), changes));
    }
    if Control::new(&snapshot, index).is(ControlState::READ_ONLY) {
        return Err(typing.refuse(ElementProblem::ReadOnly));
    }
    let action = typing.begin();
    typing.send(&action, Method::choose(&snapshot, index, &typing.text, false)).await?;
    let settled = action.finish().await?;
    let check = typing.check(&settled).await;
    typing.answer(check, settled)
}
