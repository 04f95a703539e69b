//! Why a call or a connection failed.

/// Why a call failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The browser exited or the connection dropped.
    #[error("the connection to the browser is gone")]
    Disconnected,
    /// The session's target closed or crashed.
    #[error("the target closed or crashed")]
    Detached,
    /// The document that the call was about has been replaced.
    #[error("the document is gone")]
    ContextGone,
    /// The node or object that the call named no longer exists.
    #[error("the node is gone")]
    NodeGone,
    /// The script that the call ran was stopped by `Runtime.terminateExecution` or by its timeout.
    #[error("Execution was terminated")]
    Terminated,
    /// The command or its reply is over [`MAX_MESSAGE_BYTES`](crate::MAX_MESSAGE_BYTES).
    #[error("the message is too large")]
    TooLarge,
    /// Any other protocol error.
    #[error("{message} ({code})")]
    Protocol { code: i64, message: String },
    /// The command could not be encoded, or its reply has another shape than expected.
    #[error("unexpected message: {0}")]
    Decode(String),
}

/// The browser has no error codes for these cases, so they are classified by message, and only here.
const MESSAGE_PREFIXES: &[(&str, Error)] = &[
    ("Session with given id not found", Error::Detached),
    ("No session with given id", Error::Detached),
    ("No target with given id", Error::Detached),
    ("Target closed", Error::Detached),
    ("Target crashed", Error::Detached),
    ("Cannot find context with specified id", Error::ContextGone),
    ("Cannot find default execution context", Error::ContextGone),
    ("Execution context was destroyed", Error::ContextGone),
    ("Inspected target navigated or closed", Error::ContextGone),
    ("uniqueContextId not found", Error::ContextGone),
    ("Not attached to an active page", Error::ContextGone),
    ("No frame for given id", Error::ContextGone),
    ("No frame with given id", Error::ContextGone),
    ("Frame with the given id was not found", Error::ContextGone),
    ("No node with given id", Error::NodeGone),
    ("No node found for given backend id", Error::NodeGone),
    ("Could not find node with given id", Error::NodeGone),
    ("Could not find object with given id", Error::NodeGone),
    ("Node with given id does not belong", Error::NodeGone),
    ("Node is detached from document", Error::NodeGone),
    ("Execution was terminated", Error::Terminated),
];

impl Error {
    pub(crate) fn classify(code: i64, message: String) -> Self {
        match MESSAGE_PREFIXES.iter().find(|(start, _)| message.starts_with(start)) {
            Some((_, error)) => error.clone(),
            None => Self::Protocol { code, message },
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Decode(error.to_string())
    }
}

/// Why a running browser could not be reached. No variant holds the address, whose user name, path
/// or query may be a credential.
#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    /// The address has another scheme, or no host.
    #[error("expected a ws://, wss://, http:// or https:// address")]
    Address,
    /// The name did not resolve, or TCP or TLS failed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The server rejected the request.
    #[error("the server answered with HTTP status {0}")]
    Status(u16),
    /// The server speaks another protocol.
    #[error("the server is not a browser's debugging endpoint")]
    NotABrowser,
}
