//! Why an operation failed. Each front end words these for its own reader.

use followspot_policy::Refusal;
use followspot_proxy::ConnectionError;

use crate::state::TabId;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The application gave a wrong option.
    #[error("{0}")]
    Option(String),
    /// The browser could not be launched, reached or set up.
    #[error(transparent)]
    Setup(followspot_chromium::Error),
    #[error("the operation was cancelled")]
    Cancelled,
    #[error("the browser has closed or crashed")]
    Disconnected,
    #[error("the page did not respond in time")]
    Timeout,
    #[error("a dialog is open and the application has not answered it")]
    DialogOpen,
    #[error("tab {0} has crashed")]
    Crashed(TabId),
    #[error("tab {0} is not responding")]
    Unresponsive(TabId),
    #[error("tab {0} has closed")]
    TabClosed(TabId),
    #[error("the page keeps navigating")]
    KeepsNavigating,
    #[error("the page stopped loading before its first paint")]
    NeverPainted,
    #[error("the page navigated or its tab closed")]
    Interrupted,
    #[error("the page's reply is too large")]
    TooLarge,
    #[error("the browser said: {0}")]
    Protocol(followspot_cdp::Error),
    #[error("the page script threw: {0}")]
    Script(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("it leads to a link that would start another program")]
    ExternalUrl,
    #[error("the page is the result of a form submission")]
    Resubmission,
    #[error(transparent)]
    LoadFailed(ConnectionError),
    #[error("the server did not answer in time")]
    LoadTimeout,
    #[error("the tab shows the browser's error page")]
    ErrorPage,
    /// With the direction.
    #[error("the history has no entry to go {0} to")]
    NoHistory(&'static str),
}

impl Error {
    pub fn option(name: &str, problem: impl std::fmt::Display) -> Self {
        Self::Option(format!("{name} {problem}"))
    }

    /// Whether asking the page again may work: it navigated, or stopping its script stopped ours too.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Protocol(_))
    }
}

impl From<followspot_cdp::Error> for Error {
    fn from(error: followspot_cdp::Error) -> Self {
        use followspot_cdp::Error as Cdp;
        match error {
            Cdp::Disconnected => Self::Disconnected,
            Cdp::Detached | Cdp::ContextGone | Cdp::NodeGone => Self::Interrupted,
            Cdp::TooLarge => Self::TooLarge,
            other => Self::Protocol(other),
        }
    }
}

impl From<followspot_chromium::Error> for Error {
    fn from(error: followspot_chromium::Error) -> Self {
        match error {
            followspot_chromium::Error::Option { .. } => Self::Option(error.to_string()),
            other => Self::Setup(other),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
