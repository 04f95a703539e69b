//! Why a seat could not be had, or could not do what was asked.

use followspot_cdp::ConnectError;

/// The wording is for the application's developer, and holds no credential.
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
    /// A launched browser does not send its traffic to the gate.
    #[error(
        "The browser ignores --proxy-server, so its traffic cannot be checked. A ProxySettings policy (see chrome://policy), an extension or a wrapper script overrides it. Set chromePath to a browser that is not managed, such as chrome-headless-shell."
    )]
    GateBypassed,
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
    /// A temporary folder or a loopback port could not be had.
    #[error("Could not {what}: {cause}")]
    Io { what: &'static str, cause: std::io::Error },
}

impl Error {
    pub(super) fn option(name: &str, problem: impl std::fmt::Display) -> Self {
        Self::Option { name: name.to_owned(), problem: problem.to_string() }
    }
}
