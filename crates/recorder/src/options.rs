//! The options, and the environment variables that are their defaults.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

use crate::format::{CaptureLevel, MetaValue};

/// The caller's environment. It is passed in, since each of Node's worker threads has its own.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts")]
pub struct Environment {
    pub cwd: PathBuf,
    /// The variables whose names start with `STEPLIGHT_`.
    #[ts(type = "Record<string, string | undefined>")]
    pub variables: HashMap<String, String>,
    /// The local time as `YYYYMMDD-HHMMSS`.
    pub local_time: String,
}

impl Environment {
    /// The variable `STEPLIGHT_<name>`, unless it is empty.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(&format!("STEPLIGHT_{name}")).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The folder that holds the runs.
    pub(crate) fn root(&self, dir: Option<&str>) -> PathBuf {
        match dir.or(self.get("DIR")) {
            Some(dir) => self.cwd.join(dir),
            None => self.cwd.join(".steplight").join("runs"),
        }
    }
}

/// Whose detectors judge a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "recorder.ts")]
pub enum AnalysisMode {
    Live,
    Steplight,
}

/// What a run stores, and where.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "recorder.ts", optional_fields, rename = "RunSettings")]
pub struct RecordOptions {
    /// What the agent was asked to do.
    pub task: String,
    /// The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
    pub dir: Option<String>,
    /// Default: `"standard"`. The organisation's policy may lower it.
    pub capture_level: Option<CaptureLevel>,
    /// Stored with the run, redacted.
    #[ts(type = "Record<string, string | boolean>", optional)]
    pub meta: Option<BTreeMap<String, MetaValue>>,
    /// Records nothing unless there is a key or a passphrase. Either of those encrypts without it.
    pub encrypt: Option<bool>,
    /// 32 bytes, as 64 hex digits or base64. Default: `STEPLIGHT_ENCRYPTION_KEY`.
    pub encryption_key: Option<String>,
    /// Default: `STEPLIGHT_PASSPHRASE`.
    pub passphrase: Option<String>,
    /// `"live"`, the default, flags steps as they happen. `"steplight"` raises no flags, and leaves page text
    /// and request bodies in the run's folder until `steplight analyze` or `analyze()` has read them.
    pub analysis: Option<AnalysisMode>,
}

/// Which stored run to read.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "recorder.ts", optional_fields, rename = "ReadRunOptions")]
pub struct ReadOptions {
    /// The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
    pub dir: Option<String>,
    /// Default: the run that started last.
    pub id: Option<String>,
    /// Default: `STEPLIGHT_ENCRYPTION_KEY`.
    pub encryption_key: Option<String>,
    /// Default: `STEPLIGHT_PASSPHRASE`.
    pub passphrase: Option<String>,
}

/// Which stored runs to analyze.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "recorder.ts", optional_fields)]
pub struct AnalyzeOptions {
    /// The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
    pub dir: Option<String>,
    /// Default: every run.
    pub id: Option<String>,
    /// Default: `STEPLIGHT_ENCRYPTION_KEY`.
    pub encryption_key: Option<String>,
    /// Default: `STEPLIGHT_PASSPHRASE`.
    pub passphrase: Option<String>,
    /// Also runs that never ended, as after a crash. Never set it while one is being recorded.
    pub include_running: Option<bool>,
}
