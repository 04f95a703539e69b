//! Why a call failed, in the words that the model gets: what happened, and what to try next.
//!
//! The words are fixed. Page text comes in only as a `mention` or a `detail`, which callers leave
//! empty unless the toolset lets actions reveal the page.

use followspot_page::refs::Ref;
use followspot_policy::{AddressError, Refusal};
use followspot_proxy::ConnectionError;

use crate::tabs::TabId;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The application gave a wrong option. It becomes a `TypeError`.
    #[error("{0}")]
    Option(String),
    /// The browser could not be had. This one is for the application, not the model.
    #[error(transparent)]
    Host(followspot_chromium::Error),
    #[error("The call was cancelled.")]
    Cancelled,
    #[error("The arguments are not valid: {0}.")]
    Arguments(String),

    #[error("The browser has closed or the connection to it is lost. No browser call can succeed.")]
    Gone,
    #[error("Another browser call is still running. Try again when it has ended.")]
    Busy,
    #[error("The page did not respond in time. Try again, or navigate to reload it.")]
    TimedOut,
    #[error("A dialog is open and the application has not answered it. Try again later.")]
    DialogOpen,
    #[error("Tab {0} has crashed. Navigate it, to \"reload\" or to another address, or close it.")]
    Crashed(TabId),
    #[error("Tab {0} is not responding. Try again later, navigate it, or close it.")]
    Unresponsive(TabId),
    #[error(
        "The page keeps navigating by itself, so it cannot be read. Try again later, or navigate elsewhere."
    )]
    Restless,
    #[error(
        "The page stopped arriving before it had anything to draw. Navigate to \"reload\", or elsewhere."
    )]
    Undrawn,
    #[error("Tab {0} has closed during the call. Use list_tabs for the open ones.")]
    TabClosed(TabId),
    #[error("The page navigated or the tab closed during the call. Read the page again.")]
    Interrupted,
    #[error("The page's answer is too large. Ask for less of it.")]
    TooLarge,
    #[error("The browser could not do that. Read the page, then try again or try another way.")]
    Browser(followspot_cdp::Error),
    /// The page script threw. The text is for the log.
    #[error("The page could not be examined. Try again, or navigate to reload it.")]
    Script(String),

    #[error("There is no such tab. Use list_tabs for the open ones.")]
    UnknownTab,
    #[error("No tab is open. Use navigate or new_tab.")]
    NoTab,
    #[error(
        "Tab {closed} has closed, so nothing was done. The active tab is now {active}; read it before acting."
    )]
    TabLost { closed: TabId, active: TabId },
    #[error("{0} tabs are open, which is the limit. Close one first.")]
    TooManyTabs(usize),

    #[error("Not opened: {0}.")]
    Address(#[from] AddressError),
    #[error("Not opened: {0}. The tab stays as it was; try another address.")]
    Refused(#[from] Refusal),
    #[error("Not opened: it leads to a link that would start another program.")]
    External,
    #[error(
        "Not loaded: that page is the result of a form submission, and loading it again would send the form a second time. To see how things stand, navigate to an address."
    )]
    Resubmission,
    #[error("The page has changed since this call was approved, so nothing was done. Read the page again.")]
    ApprovalOutdated,
    /// Whatever went wrong came after the page had received input. The model gets this as a result,
    /// since an error would read as if nothing had been done.
    #[error(
        "{input} was sent, but its outcome is unknown: {}. It may have taken effect, so check before you repeat it.",
        cause.after_input()
    )]
    OutcomeUnknown { input: String, cause: Box<Error> },
    /// A refusal that came after some of the call's input.
    #[error("{0}\nWhat this call had already sent to the page may have taken effect.")]
    Partway(Box<Error>),
    #[error("The page did not load: {0}. Check the address, or try another.")]
    LoadFailed(ConnectionError),
    #[error("The server did not answer in time, so loading was stopped. Try again, or try another address.")]
    LoadTimedOut,
    #[error("The tab shows the browser's error page. Navigate \"back\", or to an address.")]
    ErrorPage,
    #[error("This tab has no page to go {0} to.")]
    NoHistory(&'static str),

    #[error("That is not a ref from this browser. Use one such as e12, from read_page or find.")]
    UnknownRef,
    #[error("[{0}] is stale: its element is no longer in the page. Use read_page or find for a current ref.")]
    Stale(Ref),
    #[error("[{0}] is in tab {1}. Pass that tab_id, or use a ref from the current tab.")]
    OtherTab(Ref, TabId),
    #[error("[{0}] names a section to read, not an element to act on. Use a ref from inside it.")]
    ScopeRef(Ref),
    #[error("[{0}] is not a section. Call read_page_scoped with a null root to list them.")]
    NotAScope(Ref),
    /// The element cannot take this action. `subject` and `detail` are drafts.
    #[error("{}", followspot_page::model_text::escape(&format!("{subject} {why}{detail}")))]
    Unfit { subject: String, why: Unfit, detail: String },

    #[error(
        "\"{0}\" is not a key. Use a character or a name such as Enter, Tab, Escape, ArrowDown or Control+A."
    )]
    UnknownKey(String),
    #[error(
        "({x}, {y}) is outside the viewport, which is {width} by {height}. Scroll first, or take a screenshot."
    )]
    Outside { x: f64, y: f64, width: f32, height: f32 },
    #[error("No text field has the focus, so nothing was typed. Give a target, or use key for shortcuts.")]
    NoFocus,
    #[error("The secret {{{{{0}}}}} may not be typed on this site, so nothing was typed.")]
    SecretElsewhere(String),
    #[error("There is no secret of that name. The secrets are: {0}.")]
    UnknownSecret(String),
    #[error("The text did not appear within {0} ms. Read the page to see what it shows.")]
    NotSeen(u64),

    #[error("The script threw: {0}")]
    ScriptThrew(String),
    #[error("The script was still running after {0} ms and was stopped. What it had done by then stands.")]
    ScriptStopped(u32),
    #[error(
        "The script was still waiting after {0} ms, so it has no result. It may yet go on; reloading ends it."
    )]
    ScriptWaiting(u32),
}

/// Why an element cannot take an action, or did not. Each reads on from the element's ref.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    #[error("is disabled, so nothing was done. Something else on the page may have to come first.")]
    Disabled,
    #[error("is read-only, so nothing was typed. Clicking it may open a picker.")]
    ReadOnly,
    #[error(
        "is not visible, so nothing was done. Open the menu or section that holds it, or read the page again."
    )]
    Unseen,
    #[error("keeps moving, so nothing was done. Try again in a moment.")]
    Moving,
    #[error("is covered by {0}, so nothing was done. Close or answer what covers it, then try again.")]
    Covered(String),
    #[error(
        "has changed since it was shown, so nothing was done. If it is still the one you mean, repeat the call."
    )]
    Renamed,
    #[error("did not receive the click. Read the page, then try again.")]
    Missed,
    #[error("is {0}. Use {1} for it.")]
    WrongMember(&'static str, &'static str),
    #[error("is not a text field. Give the ref of one, or click it first and type with no target.")]
    NotAField,
    #[error("holds several text fields. Give the ref of one of them.")]
    SeveralFields,
    #[error("would not keep the focus, so nothing was typed. Click it, then read the page.")]
    LostFocus,
    #[error("takes its value as {0}, so nothing was changed.")]
    Format(&'static str),
    #[error("did not take the text as given: it {0}.")]
    NotTyped(String),
    #[error("is not a checkbox, switch or radio button. Use click for it.")]
    NotCheckable,
    #[error("is a radio button, which cannot be unchecked. Check another one of its group.")]
    Radio,
    #[error("was clicked, but is still {0}. The page may not allow the change.")]
    NotToggled(&'static str),
    #[error("is not a list of options. Click it, then click the option you want.")]
    NotAList,
    #[error("takes exactly one value.")]
    OneValue,
    #[error("has no option that matches value {0} exactly, so it was not selected.")]
    NoOption(usize),
    #[error("has several options that match value {0}. Open it and click the one you mean.")]
    Ambiguous(usize),
    #[error("has that option disabled, so it was not selected.")]
    OptionDisabled,
    #[error("does not show that choice as selected: the page may have refused or undone it.")]
    NotSelected,
}

impl Error {
    /// The same failure in a call that has already sent `input` to the page.
    pub(crate) fn following(self, input: String) -> Self {
        match self {
            // These say themselves what came of the input.
            Self::Cancelled
            | Self::ScriptThrew(_)
            | Self::ScriptStopped(_)
            | Self::ScriptWaiting(_)
            | Self::Unfit {
                why: Unfit::NotTyped(_) | Unfit::NotToggled(_) | Unfit::NotSelected | Unfit::NoOption(_),
                ..
            } => self,
            Self::Unfit { .. } | Self::Stale(_) | Self::NoFocus | Self::TooLarge | Self::Gone => {
                Self::Partway(Box::new(self))
            }
            _ => Self::OutcomeUnknown { input, cause: Box::new(self) },
        }
    }

    /// What went wrong, without the advice to try again.
    fn after_input(&self) -> String {
        match self {
            Self::LoadTimedOut => "the server did not answer in time, so loading was stopped".into(),
            Self::LoadFailed(failure) => format!("the next page did not load ({failure})"),
            Self::Refused(refusal) => format!("the next page was refused ({refusal})"),
            Self::External => "it led to a link that would start another program".into(),
            Self::ErrorPage | Self::Resubmission => "the next page did not load".into(),
            Self::TabClosed(tab) => format!("tab {tab} then closed"),
            Self::Crashed(tab) => format!("tab {tab} then crashed"),
            Self::DialogOpen => "a dialog is open and the application has not answered it".into(),
            Self::TimedOut | Self::Unresponsive(_) | Self::Undrawn => {
                "the page did not respond in time".into()
            }
            Self::Interrupted | Self::Restless => "the page navigated before it could be examined".into(),
            _ => "the page could not be examined afterwards".into(),
        }
    }
}

impl From<followspot_cdp::Error> for Error {
    fn from(error: followspot_cdp::Error) -> Self {
        use followspot_cdp::Error as Cdp;
        match error {
            Cdp::Disconnected => Self::Gone,
            Cdp::Detached | Cdp::ContextGone | Cdp::NodeGone => Self::Interrupted,
            Cdp::TooLarge => Self::TooLarge,
            other => Self::Browser(other),
        }
    }
}

impl From<followspot_chromium::Error> for Error {
    fn from(error: followspot_chromium::Error) -> Self {
        match error {
            followspot_chromium::Error::Option { .. } => Self::Option(error.to_string()),
            other => Self::Host(other),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
