use std::io;
use std::path::{Path, PathBuf};

/// Why a run could not be recorded or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller passed a wrong option.
    #[error("{name} {problem}")]
    Option { name: &'static str, problem: &'static str },
    /// The organisation's policy is unreadable, or cannot be honoured.
    #[error("{0}")]
    Policy(String),
    /// The key is missing or wrong, or what it encrypted was changed.
    #[error("{0}")]
    Key(String),
    /// There is no such run, or what is there is not one.
    #[error("{0}")]
    NoRun(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

impl Error {
    /// For `map_err`.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
