//! The options for uploads and downloads.

use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

use crate::error::{Error, Result};
use crate::hooks::Callback;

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
    pub fn roots(&self) -> &[PathBuf] {
        self.roots.as_deref().unwrap_or_default()
    }

    pub fn max_bytes(&self) -> u64 {
        whole_bytes(self.max_bytes.unwrap_or(50.0 * MIB))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(1..=whole_bytes(MAX_UPLOAD_BYTES)).contains(&self.max_bytes()) {
            return Err(Error::option(
                "uploads.maxBytes",
                format_args!("must be from 1 to {MAX_UPLOAD_BYTES}"),
            ));
        }
        match self.roots().iter().position(|root| root.as_os_str().is_empty()) {
            Some(at) => Err(Error::option(&format!("uploads.roots[{at}]"), "is empty")),
            None => Ok(()),
        }
    }
}

impl DownloadSettings {
    pub fn max_bytes(&self) -> u64 {
        whole_bytes(self.max_bytes.unwrap_or(1024.0 * MIB))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.max_bytes() == 0 {
            return Err(Error::option("downloads.maxBytes", "must be at least 1"));
        }
        match &self.dir {
            Some(dir) if !dir.is_dir() => Err(Error::option("downloads.dir", "is not a folder")),
            _ => Ok(()),
        }
    }
}
