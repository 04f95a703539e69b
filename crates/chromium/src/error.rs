//! Errors from launching, connecting to or using a browser context.

use std::time::Duration;

use followspot_cdp::ConnectError;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// Messages are for the application's developer, and contain no credentials.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An option is wrong.
    #[error("{name} {problem}")]
    Option { name: String, problem: String },
    /// No browser is installed.
    #[error(
        "No Chrome, Chromium or Edge was found. Install one with `{install}`, or set chromePath or CHROME_PATH. Looked in:\n  {}",
        looked.join("\n  ")
    )]
    NotFound { looked: Vec<String>, install: &'static str },
    /// The browser did not start.
    #[error("The browser at {path} did not start: {cause}")]
    Launch { path: String, cause: String },
    /// A running browser could not be reached. `server` is only the scheme, host and port.
    #[error("Could not connect to the browser at {server}: {cause}")]
    Connect { server: String, cause: ConnectError },
    /// The browser is older than the oldest that works.
    #[error("The browser is Chrome {found}, and followspot needs {needed} or later. Update it.")]
    TooOld { found: u32, needed: u32 },
    /// A launched browser does not send its traffic to the proxy server.
    #[error(
        "The browser ignores --proxy-server, so its traffic cannot be checked. A ProxySettings policy (see chrome://policy), an extension or a wrapper script overrides it. Set chromePath to a browser that is not managed, such as chrome-headless-shell."
    )]
    ProxyBypassed,
    /// A connected browser rejects a command that the domain lists depend on.
    #[error("This browser cannot enforce allowedDomains or blockedDomains: {0}. Update it, or use launch().")]
    ListsUnsupported(String),
    /// An organisation's policy blocks every URL that it does not list.
    #[error(
        "The browser's URLBlocklist policy blocks followspot's start-up check. Set chromePath to a browser that is not managed."
    )]
    BlockedByPolicy,
    /// The browser did not answer in time.
    #[error("The browser did not answer while {0}")]
    TimedOut(&'static str),
    /// An origin's local storage could not be read or written.
    #[error("The local storage of {0} could not be reached, or is over the browser's quota")]
    Storage(String),
    /// The browser is gone, or refused a command.
    #[error(transparent)]
    Cdp(#[from] followspot_cdp::Error),
    /// A temporary folder or a loopback port could not be created.
    #[error("Could not {what}: {cause}")]
    Io { what: &'static str, cause: std::io::Error },
}

impl Error {
    pub(crate) fn option(name: &str, problem: impl std::fmt::Display) -> Self {
        Self::Option { name: name.to_owned(), problem: problem.to_string() }
    }
}

/// Awaits the browser's reply. `action` completes the message of [`Error::TimedOut`].
pub(crate) async fn with_timeout<T>(
    action: &'static str,
    reply: impl Future<Output = Result<T, impl Into<Error>>>,
) -> Result<T, Error> {
    tokio::time::timeout(REPLY_TIMEOUT, reply).await.map_err(|_| Error::TimedOut(action))?.map_err(Into::into)
}
