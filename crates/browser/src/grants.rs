//! What uploads and downloads share: their options, single use, and the outcome that the model gets.

use std::collections::HashSet;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use ts_rs::TS;

use crate::call::Call;
use crate::error::Result;
use crate::options::{Callback, wrong};

const MIB: f64 = 1024.0 * 1024.0;
/// An upload crosses from JavaScript as one string, which V8 bounds at 512 MiB.
const MAX_UPLOAD_BYTES: f64 = 256.0 * MIB;

/// What `upload_file` may send.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct UploadSettings {
    /// The folders that a granted path must be inside, once symbolic links are resolved. With none, only bytes can be granted.
    pub roots: Option<Vec<PathBuf>>,
    /// The largest file. Defaults to 50 MiB, and may be up to 256 MiB.
    pub max_bytes: Option<f64>,
    #[ts(skip)]
    pub resolve_grant: Callback,
}

/// Where downloads wait for `download_file`.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct DownloadSettings {
    /// The folder in which the private quarantine is made. Defaults to the system's temporary folder. A snap always uses its own.
    pub dir: Option<PathBuf>,
    /// The largest file; a transfer is stopped when it passes this. Defaults to 1 GiB.
    pub max_bytes: Option<f64>,
    #[ts(skip)]
    pub resolve_grant: Callback,
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
pub(crate) fn whole_bytes(count: f64) -> u64 {
    count as u64
}

impl UploadSettings {
    pub(crate) fn roots(&self) -> &[PathBuf] {
        self.roots.as_deref().unwrap_or_default()
    }

    pub(crate) fn max_bytes(&self) -> u64 {
        whole_bytes(self.max_bytes.unwrap_or(50.0 * MIB))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(1..=whole_bytes(MAX_UPLOAD_BYTES)).contains(&self.max_bytes()) {
            return Err(wrong("uploads.maxBytes", format_args!("must be from 1 to {MAX_UPLOAD_BYTES}")));
        }
        match self.roots().iter().position(|root| root.as_os_str().is_empty()) {
            Some(at) => Err(wrong(&format!("uploads.roots[{at}]"), "is empty")),
            None => Ok(()),
        }
    }
}

impl DownloadSettings {
    pub(crate) fn max_bytes(&self) -> u64 {
        whole_bytes(self.max_bytes.unwrap_or(1024.0 * MIB))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.max_bytes() == 0 {
            return Err(wrong("downloads.maxBytes", "must be at least 1"));
        }
        match &self.dir {
            Some(dir) if !dir.is_dir() => Err(wrong("downloads.dir", "is not a folder")),
            _ => Ok(()),
        }
    }
}

/// The ids of a driver's grants that have been used, for either direction.
#[derive(Default)]
pub(crate) struct Spent(Mutex<HashSet<String>>);

impl Spent {
    pub fn check(&self, id: &str) -> std::result::Result<(), Setback> {
        if self.0.lock().contains(id) { Err(Setback::refused("the grant has been used")) } else { Ok(()) }
    }

    pub fn spend(&self, id: &str) {
        self.0.lock().insert(id.to_owned());
    }
}

/// Why a file did not go through. The reasons are for the log: the model gets none.
#[derive(Debug)]
pub(crate) enum Setback {
    /// Nothing has reached the page or the application.
    Refused(String),
    /// It may have. `cleared` is false while a copy is still in the quarantine.
    Unknown { why: String, cleared: bool },
}

impl Setback {
    pub fn refused(why: impl std::fmt::Display) -> Self {
        Self::Refused(why.to_string())
    }
}

/// The SDK's `BrowserFileOutcome`.
pub(crate) fn outcome(setback: Option<&Setback>) -> Value {
    let (status, effect, cleanup) = match setback {
        None => ("completed", "completed", "completed"),
        Some(Setback::Refused(_)) => ("refused", "none", "not_started"),
        Some(Setback::Unknown { cleared: true, .. }) => ("unknown", "unknown", "completed"),
        Some(Setback::Unknown { cleared: false, .. }) => ("unknown", "unknown", "pending"),
    };
    json!({ "version": 1, "status": status, "effect": effect, "cleanup": cleanup })
}

/// How a callback of `lib/grants.ts` ended.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer<T> {
    Value(T),
    Threw(String),
}

/// How a callback failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failed {
    #[error("{0} failed: {1}")]
    Threw(&'static str, String),
    #[error("{0} did not finish within timeouts.action")]
    Late(&'static str),
}

impl From<Failed> for Setback {
    fn from(failed: Failed) -> Self {
        Self::refused(failed)
    }
}

impl Call<'_> {
    /// Runs one of the application's grant callbacks.
    pub(crate) async fn consult<T: DeserializeOwned>(
        &self,
        name: &'static str,
        argument: impl Serialize,
    ) -> std::result::Result<T, Failed> {
        match timeout(self.timeouts.action(), self.tracker.hooks.ask(name, argument)).await {
            Ok(Some(Answer::Value(value))) => Ok(value),
            Ok(Some(Answer::Threw(message))) => Err(Failed::Threw(name, message)),
            Ok(None) => Err(Failed::Threw(name, "its answer has the wrong shape".into())),
            Err(_) => Err(Failed::Late(name)),
        }
    }
}
