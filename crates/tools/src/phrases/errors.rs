//! Why a command failed, and what to try next. `p` is the prefix of a tool's name.

use followspot_browser::Error as BrowserError;
use followspot_browser::input::keys::KeyError;
use followspot_browser::secrets::SecretError;
use followspot_browser::state::MAX_TABS;
use followspot_page::model_text::reference;
use followspot_page::views::list_options;

use super::outcomes::{at, changes, checked, holds};
use crate::outcome::{Details, ElementProblem, Error, Widget};

#[rustfmt::skip]
pub(super) fn error(error: &Error, p: &str) -> String {
    match error {
        Error::Browser(error) => browser_error(error, p),
        Error::Arguments(problem) => format!("The arguments are not valid: {problem}."),
        Error::Busy => "Another browser call is still running. Try again when it has ended.".into(),
        Error::ApprovalOutdated => "The page has changed since this call was approved, so nothing was done. Read the page again.".into(),
        Error::AfterInput(error) => self::error(error, p) + "\nWhat this call had already sent to the page may have taken effect.",
        Error::UnknownTab => format!("There is no such tab. Use {p}list_tabs for the open ones."),
        Error::NoTab => format!("No tab is open. Use {p}navigate or {p}new_tab."),
        Error::TabLost { closed, active } => format!("Tab {closed} has closed, so nothing was done. The active tab is now {active}; read it before acting."),
        Error::TooManyTabs => format!("{MAX_TABS} tabs are open, which is the limit. Close one first."),
        Error::Url(problem) => format!("Not opened: {problem}."),
        Error::UnknownRef => format!("That is not a ref from this browser. Use one such as e12, from {p}read_page or {p}find."),
        Error::StaleRef(name) => format!("{} is stale: its element is no longer in the page. Use {p}read_page or {p}find for a current ref.", reference(*name)),
        Error::RefInOtherTab(name, tab) => format!("{} is in tab {tab}. Pass that tab_id, or use a ref from the current tab.", reference(*name)),
        Error::RefIsScope(name) => format!("{} names a section to read, not an element to act on. Use a ref from inside it.", reference(*name)),
        Error::RefIsNoScope(name) => format!("{} is not a section. Call {p}read_page_scoped with a null root to list them.", reference(*name)),
        Error::Element { subject, problem: why, details: more, notices } => {
            let lines = [format!("{subject} {}", problem(why, p)), details(more, p)];
            lines.into_iter().filter(|line| !line.is_empty()).chain(super::notices::notices(notices, p)).collect::<Vec<_>>().join("\n")
        }
        Error::Key(KeyError::Unknown(key)) => format!("\"{key}\" is not a key. Use a character or a name such as Enter, Tab, Escape, ArrowDown or Control+A."),
        Error::Key(KeyError::Count(most)) => format!("The arguments are not valid: give from 1 to {most} keys."),
        Error::Secret(SecretError::WrongSite(name)) => format!("The secret {{{{{name}}}}} may not be typed on this site, so nothing was typed."),
        Error::Secret(SecretError::Unknown(names)) => format!("There is no secret of that name. The secrets are: {names}."),
        Error::OutsideViewport { point, width, height } => format!("{} is outside the viewport, which is {width} by {height}. Scroll first, or take a screenshot.", at(*point)),
        Error::NoFocus => format!("No text field has the focus, so nothing was typed. Give a target, or use {p}key for shortcuts."),
        Error::TextNotSeen { timeout_ms } => format!("The text did not appear within {timeout_ms} ms. Read the page to see what it shows."),
        Error::ScriptThrew(message) => format!("The script threw: {message}"),
        Error::ScriptTimeout { timeout_ms, stopped: true } => format!("The script was still running after {timeout_ms} ms and was stopped. What it had done by then stands."),
        Error::ScriptTimeout { timeout_ms, .. } => format!("The script was still waiting after {timeout_ms} ms, so it has no result. It may yet go on; reloading ends it."),
    }
}

#[rustfmt::skip]
fn browser_error(error: &BrowserError, p: &str) -> String {
    match error {
        BrowserError::Option(_) | BrowserError::Setup(_) => error.to_string(),
        BrowserError::Cancelled => "The call was cancelled.".into(),
        BrowserError::Disconnected => "The browser has closed or the connection to it is lost. No browser call can succeed.".into(),
        BrowserError::Timeout => "The page did not respond in time. Try again, or navigate to reload it.".into(),
        BrowserError::DialogOpen => "A dialog is open and the application has not answered it. Try again later.".into(),
        BrowserError::Crashed(tab) => format!("Tab {tab} has crashed. Navigate it, to \"reload\" or to another address, or close it."),
        BrowserError::Unresponsive(tab) => format!("Tab {tab} is not responding. Try again later, navigate it, or close it."),
        BrowserError::TabClosed(tab) => format!("Tab {tab} has closed during the call. Use {p}list_tabs for the open ones."),
        BrowserError::KeepsNavigating => "The page keeps navigating by itself, so it cannot be read. Try again later, or navigate elsewhere.".into(),
        BrowserError::NeverPainted => "The page stopped arriving before it had anything to draw. Navigate to \"reload\", or elsewhere.".into(),
        BrowserError::Interrupted => "The page navigated or the tab closed during the call. Read the page again.".into(),
        BrowserError::TooLarge => "The page's answer is too large. Ask for less of it.".into(),
        BrowserError::Protocol(_) => "The browser could not do that. Read the page, then try again or try another way.".into(),
        BrowserError::Script(_) => "The page could not be examined. Try again, or navigate to reload it.".into(),
        BrowserError::Refused(refusal) => format!("Not opened: {refusal}. The tab stays as it was; try another address."),
        BrowserError::ExternalUrl => format!("Not opened: {error}."),
        BrowserError::Resubmission => "Not loaded: that page is the result of a form submission, and loading it again would send the form a second time. To see how things stand, navigate to an address.".into(),
        BrowserError::LoadFailed(cause) => format!("The page did not load: {cause}. Check the address, or try another."),
        BrowserError::LoadTimeout => "The server did not answer in time, so loading was stopped. Try again, or try another address.".into(),
        BrowserError::ErrorPage => "The tab shows the browser's error page. Navigate \"back\", or to an address.".into(),
        BrowserError::NoHistory(direction) => format!("This tab has no page to go {direction} to."),
    }
}

/// Reads on from the element's ref.
#[rustfmt::skip]
pub(super) fn problem(problem: &ElementProblem, p: &str) -> String {
    match problem {
        ElementProblem::Disabled => "is disabled, so nothing was done. Something else on the page may have to come first.".into(),
        ElementProblem::ReadOnly => "is read-only, so nothing was typed. Clicking it may open a picker.".into(),
        ElementProblem::NotVisible => "is not visible, so nothing was done. Open the menu or section that holds it, or read the page again.".into(),
        ElementProblem::Moving => "keeps moving, so nothing was done. Try again in a moment.".into(),
        ElementProblem::Covered(by) => format!("is covered by {}, so nothing was done. Close or answer what covers it, then try again.", by.as_deref().unwrap_or("another element")),
        ElementProblem::Renamed => "has changed since it was shown, so nothing was done. If it is still the one you mean, repeat the call.".into(),
        ElementProblem::MissedClick => "did not receive the click. Read the page, then try again.".into(),
        ElementProblem::Is(Widget::NativeList) => format!("is a native list. Use {p}select_option for it."),
        ElementProblem::Is(Widget::List) => format!("is a list. Use {p}select_option for it."),
        ElementProblem::Is(Widget::Checkbox) => format!("is a checkbox or radio button. Use {p}click for it."),
        ElementProblem::Is(Widget::FileInput) => format!("is a file input. Use {p}upload_file for it."),
        ElementProblem::NotAField => "is not a text field. Give the ref of one, or click it first and type with no target.".into(),
        ElementProblem::SeveralFields => "holds several text fields. Give the ref of one of them.".into(),
        ElementProblem::LostFocus => "would not keep the focus, so nothing was typed. Click it, then read the page.".into(),
        ElementProblem::Format(format) => format!("takes its value as {format}, so nothing was changed."),
        ElementProblem::NotTyped(value) => format!("did not take the text as given: it {}.", holds(value, "something else")),
        ElementProblem::Reindented => "took the text, but changed its indentation. Read it, and correct it if that matters.".into(),
        ElementProblem::NotCheckable => format!("is not a checkbox, switch or radio button. Use {p}click for it."),
        ElementProblem::Radio => "is a radio button, which cannot be unchecked. Check another one of its group.".into(),
        ElementProblem::NotToggled(now) => format!("was clicked, but is still {}. The page may not allow the change.", checked(*now)),
        ElementProblem::NotAList => "is not a list of options. Click it, then click the option you want.".into(),
        ElementProblem::OneValue => "takes exactly one value.".into(),
        ElementProblem::NoOption(position) => format!("has no option that matches value {position} exactly, so it was not selected."),
        ElementProblem::AmbiguousOption(position) => format!("has several options that match value {position}. Open it and click the one you mean."),
        ElementProblem::OptionDisabled => "has that option disabled, so it was not selected.".into(),
        ElementProblem::NotSelected => "does not show that choice as selected: the page may have refused or undone it.".into(),
    }
}

fn details(details: &Details, p: &str) -> String {
    match details {
        Details::None => String::new(),
        Details::Changes(changed) => changes(changed, p),
        Details::MaxLength(max) => format!("Its maximum length is {max}."),
        Details::Options(options) => format!("Its options: {}", list_options(options)),
        Details::Offered { options, typed, was_shown } => {
            let shown = if options.is_empty() {
                "It shows no options.".into()
            } else {
                format!("It is open, and showed: {}", list_options(options))
            };
            let chosen = if *was_shown {
                "\nThe widget showed that text before, so it may be chosen already."
            } else {
                ""
            };
            shown
                + chosen
                + if *typed { "\nThe value was typed into it, in place of what it held." } else { "" }
        }
    }
}
