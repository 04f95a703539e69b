//! Version 1 of Steplight's run format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use crate::events::InspectedElement;

/// How much of a run is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "recorder.ts")]
pub enum CaptureLevel {
    Minimal,
    #[default]
    Standard,
    Full,
}

/// Whether a run is over, and how it went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "recorder.ts")]
pub enum RunStatus {
    Running,
    Success,
    Failed,
}

/// A value in a run's metadata.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(untagged, expecting = "expected a string or a boolean")]
#[ts(export, export_to = "recorder.ts")]
pub enum MetaValue {
    Text(String),
    Switch(bool),
}

/// The content of `run.json`.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts", optional_fields)]
pub struct RunHeader {
    pub format_version: Option<u32>,
    pub id: String,
    pub task: String,
    /// Milliseconds since the Unix epoch.
    #[ts(type = "number")]
    pub started_at: Number,
    #[ts(as = "Option<f64>", optional)]
    pub ended_at: Option<Number>,
    pub status: RunStatus,
    #[ts(type = "Record<string, string | boolean>")]
    pub meta: BTreeMap<String, MetaValue>,
}

impl RunHeader {
    /// Whether the detectors are to run after the recording, and have not yet.
    pub(crate) fn awaits_analysis(&self) -> bool {
        self.meta.get("analyzed") == Some(&MetaValue::Switch(false))
    }
}

/// What a step records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export, export_to = "recorder.ts")]
pub enum StepKind {
    Navigate,
    PageRead,
    Click,
    Type,
    FormSubmit,
    NetworkRequest,
    Download,
    AgentNote,
    Error,
}

/// One line of `steps.jsonl`.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts", optional_fields)]
pub struct Step {
    pub id: String,
    pub run_id: String,
    /// Its position in the run, from 0.
    pub index: usize,
    pub kind: StepKind,
    /// Milliseconds since the Unix epoch.
    #[ts(type = "number")]
    pub timestamp: Number,
    #[ts(as = "Option<f64>", optional)]
    pub duration_ms: Option<Number>,
    /// The page's URL; for a download, the file's.
    pub url: Option<String>,
    pub target_selector: Option<String>,
    /// The element's text, the page's title or the note itself.
    pub target_text: Option<String>,
    pub request: Option<StepRequest>,
    /// The file that holds the page's text, relative to the run's folder.
    pub snapshot_ref: Option<String>,
    pub flags: Vec<Flag>,
    /// The id of the read whose hidden instruction this action seems to follow.
    pub caused_by: Option<String>,
    /// The id of the note for the model turn that chose this action.
    pub decided_by: Option<String>,
    pub error: Option<String>,
    pub diagnosis: Option<Diagnosis>,
    pub tokens: Option<PageTokens>,
    /// Keys that another SDK wrote, which survive analysis.
    #[serde(flatten)]
    #[ts(skip)]
    pub unknown: Map<String, Value>,
}

impl Step {
    /// A step that has no id or index yet.
    pub(crate) fn new(kind: StepKind, at: u64) -> Self {
        Self {
            id: String::new(),
            run_id: String::new(),
            index: 0,
            kind,
            timestamp: at.into(),
            duration_ms: None,
            url: None,
            target_selector: None,
            target_text: None,
            request: None,
            snapshot_ref: None,
            flags: Vec::new(),
            caused_by: None,
            decided_by: None,
            error: None,
            diagnosis: None,
            tokens: None,
            unknown: Map::new(),
        }
    }

    pub(crate) fn at(&self) -> f64 {
        self.timestamp.as_f64().unwrap_or_default()
    }
}

/// A request that a page made, or a form's destination.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts", optional_fields)]
pub struct StepRequest {
    pub method: String,
    pub url: String,
    /// The redacted start of the body, at capture level `full`.
    pub body_preview: Option<String>,
    pub resource_type: Option<String>,
    pub status: Option<i64>,
    pub body_bytes: Option<u64>,
    pub content_type: Option<String>,
    pub content_length: Option<u64>,
    pub error: Option<String>,
    /// Set by Steplight's browser extension.
    pub source: Option<String>,
}

/// How serious a flag is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "recorder.ts")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// What a detector found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export, export_to = "recorder.ts")]
pub enum FlagType {
    HiddenInstruction,
    CrossDomainData,
    SensitiveDataOutbound,
    SuspiciousRedirect,
    StuckLoop,
}

/// A suspicious moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, TS)]
#[ts(export, export_to = "recorder.ts")]
pub struct Flag {
    #[serde(rename = "type")]
    pub kind: FlagType,
    pub severity: Severity,
    pub message: String,
    pub evidence: String,
}

/// Why an action on an element failed.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts")]
pub struct Diagnosis {
    pub selector: String,
    /// -1 if the selector could not be evaluated.
    pub match_count: i32,
    pub elements: Vec<InspectedElement>,
    /// The likeliest first.
    pub reasons: Vec<String>,
    /// Controls that look like the one that is missing.
    pub similar: Vec<String>,
}

/// What a page's text would cost a model, at four characters a token.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts")]
pub struct PageTokens {
    pub total: usize,
    pub visible_chars: usize,
    pub hidden_chars: usize,
    /// In navigation, footers, sidebars, cookie notices and advertisements.
    pub boilerplate_chars: usize,
    pub boilerplate_share: f64,
    #[ts(type = "true")]
    pub estimated: bool,
}

/// The format's spelling of one of its enums.
pub(crate) fn name_of(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| Some(name.as_str()?.to_owned())).unwrap_or_default()
}

/// Whether `id` can name a run or a step, and so a file.
pub(crate) fn is_id(id: &str) -> bool {
    (1..=128).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}
