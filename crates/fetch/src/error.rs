//! Why a fetch failed: one of six fixed messages, and the cause.

use followspot_browser::Error;
use followspot_proxy::ConnectionError;

/// Its `Display` is the cause, in words that hold nothing from a page.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error("{0}")]
    Url(String),
    #[error("{0}")]
    Dns(ConnectionError),
    #[error("{}", ConnectionError::ConnectionRefused)]
    ConnectionRefused,
    #[error("{0}")]
    TimedOut(&'static str),
    #[error("the browser has closed or crashed")]
    Disconnected,
    #[error("{0}")]
    Navigation(String),
    #[error("{0}")]
    Extraction(String),
}

impl FetchError {
    /// The refusal of a file that is not text. The type is the server's, so only a plain one is quoted.
    pub(crate) fn binary(kind: &str) -> Self {
        let is_plain = kind.len() <= 100
            && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/+.-".contains(&byte));
        let kind = if is_plain { kind } else { "an unknown type" };
        Self::Extraction(format!("the address is a binary file ({kind}), not a page or text"))
    }

    pub(crate) fn unreadable() -> Self {
        Self::Extraction("the page could not be read".into())
    }

    pub fn message(&self) -> &'static str {
        match self {
            Self::Url(_) => "Invalid URL format",
            Self::Dns(_) => "Unable to resolve domain",
            Self::ConnectionRefused => "Connection refused",
            Self::TimedOut(_) => "Timeout while loading page",
            Self::Disconnected | Self::Navigation(_) => "Failed to navigate to page",
            Self::Extraction(_) => "Failed to extract content from page",
        }
    }
}

impl From<Error> for FetchError {
    fn from(error: Error) -> Self {
        match error {
            Error::LoadFailed(failure @ (ConnectionError::Dns | ConnectionError::DnsBeforeProxy)) => {
                Self::Dns(failure)
            }
            Error::LoadFailed(ConnectionError::ConnectionRefused) => Self::ConnectionRefused,
            Error::LoadFailed(ConnectionError::TimedOut) => Self::TimedOut("the connection timed out"),
            Error::LoadFailed(failure) => Self::Navigation(failure.to_string()),
            Error::LoadTimeout => Self::TimedOut("the server did not answer within timeoutMs"),
            Error::Timeout => Self::TimedOut("the page did not show its content within timeoutMs"),
            Error::Refused(refusal) => Self::Navigation(format!("the address is refused: {refusal}")),
            Error::Disconnected
            | Error::Setup(followspot_chromium::Error::Cdp(followspot_cdp::Error::Disconnected)) => {
                Self::Disconnected
            }
            Error::ExternalUrl => {
                Self::Navigation("the address leads to a scheme other than http or https".into())
            }
            Error::Cancelled => Self::Navigation("the fetch was aborted".into()),
            Error::Crashed(_) => Self::Navigation("the page crashed".into()),
            Error::Unresponsive(_) => Self::TimedOut("the page stopped responding"),
            Error::Interrupted | Error::TabClosed(_) | Error::KeepsNavigating => {
                Self::Navigation("the page closed itself, or never stopped navigating".into())
            }
            Error::TooLarge => Self::Extraction("the page is too large".into()),
            Error::Script(_) => Self::Extraction("the page could not be examined".into()),
            Error::Protocol(cause) => Self::Navigation(cause.to_string()),
            other => Self::Navigation(other.to_string()),
        }
    }
}
