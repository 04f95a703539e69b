//! What a command did, and what came of it. `p` is the prefix of a tool's name.

use followspot_browser::Error as BrowserError;
use followspot_page::input::Point;
use followspot_page::model_text::{note, reference};
use followspot_page::refs::Ref;
use followspot_page::views::MinorChange;

use super::errors::error;
use crate::command::Direction;
use crate::outcome::{
    Changes, FieldValue, KeyEffect, Outcome, PageSource, PageSummary, ScrollArea, SentInput, Summary,
    TypingCheck,
};

pub(super) fn outcome(outcome: &Outcome, p: &str) -> String {
    let is_unchanged = outcome.changes.is_empty() && outcome.is_compared && outcome.notices.is_empty();
    let changes = if is_unchanged {
        unchanged(&outcome.summary, &outcome.changes.minor)
    } else {
        changes(&outcome.changes, p)
    };
    match summary(&outcome.summary) {
        summary if summary.is_empty() || changes.is_empty() => summary + &changes,
        summary => format!("{summary} {changes}"),
    }
}

/// What is said when no content changed, if a change was to be expected. Pixels are not compared, so it never
/// says that nothing on screen changed.
fn unchanged(summary: &Summary, minor: &MinorChange) -> String {
    let so_far = match summary {
        Summary::Hovered(_) => " so far",
        Summary::Clicked { is_field: false, .. }
        | Summary::ClickedAt { .. }
        | Summary::HoveredAt(_)
        | Summary::Dragged(..)
        | Summary::SentKeys(_)
        | Summary::Pressed { effect: KeyEffect::None, .. }
        | Summary::Held { effect: KeyEffect::None, .. } => "",
        _ => return String::new(),
    };
    match minor {
        MinorChange::None => format!("Nothing changed in the text, controls or layout{so_far}."),
        MinorChange::Unknown => {
            format!("The text and controls are as before{so_far}; a screenshot would show any other change.")
        }
        MinorChange::Scrolled => "The view scrolled, and shows the same text and controls.".into(),
        MinorChange::CaretMoved => "The caret moved.".into(),
        MinorChange::Deselected => "The text is no longer selected.".into(),
        MinorChange::Recolored(names) => format!("Changed colour: {names}"),
        MinorChange::Repainted => "A colour, shape or position changed, as a screenshot would show.".into(),
    }
}

fn summary(summary: &Summary) -> String {
    match summary {
        Summary::None => String::new(),
        Summary::Text(text) => text.clone(),
        Summary::ScriptResultCut { text, chars, max_chars } => {
            let cut = format!(
                "The result has {chars} characters, and was cut at {max_chars}. Return a slice for the rest."
            );
            format!("{text}\n{}", note(cut))
        }
        Summary::TextAppeared(place) => format!("The text is there.{place}"),
        Summary::IsDownload => {
            "That address is a file to download, not a page. The tab stays as it was.".into()
        }
        Summary::NoContent => {
            "The server sent nothing to show, or the load was stopped. The tab stays as it was.".into()
        }
        Summary::TabOpened(tab, then) => {
            format!("Opened tab {tab}, now the active tab. {}", self::summary(then)).trim_end().into()
        }
        Summary::TabSwitched(tab) => format!("Tab {tab} is now the active tab."),
        Summary::TabClosed { tab, active } => format!("Closed tab {tab}. The active tab is {active}."),
        Summary::Clicked { subject, .. } => format!("Clicked {subject}."),
        Summary::Hovered(subject) => format!("The mouse is over {subject}."),
        Summary::Toggled { subject, checked: Some(now) } => format!("{subject} is now {}.", checked(*now)),
        Summary::Toggled { subject, .. } => {
            format!("Clicked {subject}, which then left the page, so its state could not be checked.")
        }
        Summary::AlreadySet { subject, checked: now } => format!("{subject} is already {}.", checked(*now)),
        Summary::ClickedAt { point, within: Some(within) } => {
            format!("Clicked at {}, within {within}.", at(*point))
        }
        Summary::ClickedAt { point, .. } => format!("Clicked at {}.", at(*point)),
        Summary::HoveredAt(point) => format!("The mouse is at {}.", at(*point)),
        Summary::Dragged(from, to) => {
            let end = |(point, subject): &(Point, Option<String>)| match subject {
                Some(subject) => format!("{} on {subject}", at(*point)),
                None => at(*point),
            };
            format!("Dragged from {} to {}.", end(from), end(to))
        }
        Summary::Pressed { count: 1, effect } => format!("Pressed.{}", key_effect(effect)),
        Summary::Pressed { count, effect } => format!("Pressed {count} keys.{}", key_effect(effect)),
        Summary::Held { duration_ms, effect } => {
            format!("Held for {duration_ms} ms, then released.{}", key_effect(effect))
        }
        Summary::Scrolled { area, direction, by, position, range } => {
            let area = match area {
                ScrollArea::Page => "page".into(),
                ScrollArea::Frame => "frame".into(),
                ScrollArea::Pane(pane) => format!("pane {}", reference(*pane)),
            };
            let end = if *position >= range - 1.0 { ", the end" } else { "" };
            format!(
                "Scrolled the {area} {} {by:.0} px, to {position:.0} of {range:.0}{end}.",
                way(*direction)
            )
        }
        Summary::SmallScroll(scroll) => {
            self::summary(scroll)
                + " The amount is in pixels, not wheel clicks or screens; 0 scrolls one screen."
        }
        Summary::Wheeled(direction) => format!("Turned the wheel {}.", way(*direction)),
        Summary::AtScrollEnd(direction) => format!("Nothing here scrolls further {}.", way(*direction)),
        Summary::ScrolledTo(name) => format!("Scrolled to {}.", reference(*name)),
        Summary::Selected { subject, value: FieldValue::Detached } => {
            format!("Selected in {subject}, which then left the page.")
        }
        Summary::Selected { subject, value } => {
            format!("Selected in {subject}. It now holds {}.", quoted(value, "that"))
        }
        Summary::Chosen { subject, labels, is_open, may_keep_others } => {
            let others =
                if *may_keep_others { " Any earlier choice that it still shows remains chosen." } else { "" };
            let open = if *is_open { " Its list is still open." } else { "" };
            format!(
                "Selected in {subject}, which now shows {} as chosen.{others}{open}",
                quoted(labels, "that")
            )
        }
        Summary::ItemsClicked { subject, labels } => format!(
            "Clicked {} in {subject}. Its list is still open and does not say what is chosen, so check the result: a click may undo an earlier choice.",
            quoted(labels, "that")
        ),
        Summary::Typed { subject, chars, check } => typed(subject, *chars) + &typing_check(check),
        Summary::SentKeys(subject) => format!("Sent the keys to {subject}, which is not a text field."),
        Summary::SliderMoved { subject, value } => format!("Moved {subject} to {value}."),
        Summary::Unknown { input, cause } => format!(
            "{} was sent, but its outcome is unknown: {}. It may have taken effect, so check before you repeat it.",
            sent(input),
            failure_after_input(cause)
        ),
    }
}

pub(super) fn changes(changes: &Changes, p: &str) -> String {
    let page =
        changes.page.as_ref().map(|page| page.as_ref().map_or_else(|cause| error(cause, p), page_summary));
    let url = changes.url.as_ref().map(|url| format!("The address is now {url}."));
    let waiting = changes
        .pending_requests
        .then(|| note(format!("The page is still waiting for the server; use {p}wait_for.")));
    [page, url, changes.viewport.clone(), changes.appearance.clone(), waiting]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}

fn page_summary(PageSummary { source, url, status, is_loading, content }: &PageSummary) -> String {
    let lead = match source {
        PageSource::Navigation => "Loaded",
        PageSource::Popup => "The new tab shows",
        PageSource::OtherTab => "It shows",
    };
    let status = status
        .map(|status| format!(" (HTTP {status}{})", if status >= 400 { ", an error" } else { "" }))
        .unwrap_or_default();
    let loading =
        if *is_loading { format!("\n{}", note("The page is still loading.")) } else { String::new() };
    match content {
        Some((heading, viewport)) => format!("{lead} {heading}{status}.{viewport}{loading}"),
        None => format!("{lead} {url}{status}.{loading}"),
    }
}

pub(super) fn at(Point { x, y }: Point) -> String {
    format!("({x}, {y})")
}

pub(super) fn checked(checked: bool) -> &'static str {
    if checked { "checked" } else { "unchecked" }
}

fn way(direction: Direction) -> String {
    format!("{direction:?}").to_lowercase()
}

fn quoted(value: &FieldValue, otherwise: &str) -> String {
    if let FieldValue::Shown(value) = value { format!("\"{value}\"") } else { otherwise.to_owned() }
}

/// Reads on from "it".
pub(super) fn holds(value: &FieldValue, withheld: &str) -> String {
    if matches!(value, FieldValue::Empty) {
        "is empty".into()
    } else {
        format!("holds {}", quoted(value, withheld))
    }
}

fn key_effect(effect: &KeyEffect) -> String {
    match effect {
        KeyEffect::None => String::new(),
        KeyEffect::FocusMoved(subject) => format!(" The focus is on {subject}."),
    }
}

fn typed(subject: &str, chars: Option<usize>) -> String {
    match chars {
        None => format!("Typed the secret into {subject}."),
        Some(0) => format!("Cleared {subject}."),
        Some(count) => {
            format!("Typed {count} character{} into {subject}.", if count == 1 { "" } else { "s" })
        }
    }
}

fn typing_check(check: &TypingCheck) -> String {
    match check {
        TypingCheck::NotChecked => String::new(),
        TypingCheck::Detached => " The field has since left the page.".into(),
        TypingCheck::Exact => " It holds exactly that.".into(),
        TypingCheck::Reformatted { value, replaced } => {
            format!(
                " It now {}.",
                holds(value, if *replaced { "that, reformatted" } else { "that and more" })
            )
        }
        TypingCheck::EndShown => " It shows the end of that; the rest is scrolled out of view.".into(),
        TypingCheck::Respaced => " It holds that, apart from spaces or line breaks.".into(),
        TypingCheck::Shown => " It now shows that.".into(),
        TypingCheck::Unconfirmed => {
            " The result could not be read back, so check it before you type again.".into()
        }
        TypingCheck::Spread(boxes) => format!(" {boxes} boxes, from this one on, hold that between them."),
        TypingCheck::Elsewhere(value) => {
            format!(" The page shows it outside the field, which {}.", holds(value, "the rest"))
        }
    }
}

fn sent(input: &SentInput) -> String {
    let on = |lead: &str, name: &Option<Ref>| {
        name.map(|name| format!(" {lead} {}", reference(name))).unwrap_or_default()
    };
    match input {
        SentInput::Click(name) => format!("The click{}", on("on", name)),
        SentInput::ClickAt(point) => format!("The click at {}", at(*point)),
        SentInput::Text(name) => format!("The text{}", on("for", name)),
        SentInput::Choice(name) => format!("The input to choose{}", on("in", name)),
        SentInput::Keys => "The key press".into(),
        SentInput::Drag => "The drag".into(),
        SentInput::Script => "The script".into(),
        SentInput::Other => "The input".into(),
    }
}

/// What went wrong, without the advice to try again.
fn failure_after_input(cause: &BrowserError) -> String {
    match cause {
        BrowserError::LoadTimeout => format!("{cause}, so loading was stopped"),
        BrowserError::LoadFailed(_) | BrowserError::Refused(_) => {
            format!("the next page did not load ({cause})")
        }
        BrowserError::Protocol(_) | BrowserError::Script(_) => {
            "the page could not be examined afterwards".into()
        }
        _ => cause.to_string(),
    }
}
