//! The report that the SDK asks for before and after every call.

use std::collections::VecDeque;

use serde::Serialize;
use ts_rs::TS;
use url::{Host, Url};

use super::TabId;

const WINDOW: usize = 16;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export, export_to = "state.ts")]
pub enum Change {
    TabOpened { tab_id: TabId },
    TabClosed { tab_id: TabId },
    TabSwitched { tab_id: TabId },
    Navigation { tab_id: TabId },
    NavigationRefused { tab_id: Option<TabId>, reason: RefusalReason },
    DialogDismissed { tab_id: TabId, kind: DialogKind },
    Download { tab_id: Option<TabId>, status: DownloadStatus },
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum RefusalReason {
    Policy,
    Unsupported,
}

/// What kind of dialog a page has opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    Beforeunload,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum DownloadStatus {
    Blocked,
    Started,
    Completed,
    Failed,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct Numbered {
    sequence: u64,
    #[serde(flatten)]
    change: Change,
}

/// The latest changes. Reading it consumes nothing.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct Observation {
    #[ts(type = "1")]
    version: u8,
    sequence: u64,
    dropped_changes: u64,
    title_truncated: bool,
    #[ts(as = "Vec<Numbered>")]
    changes: VecDeque<Numbered>,
}

impl Default for Observation {
    fn default() -> Self {
        Self { version: 1, sequence: 0, dropped_changes: 0, title_truncated: false, changes: VecDeque::new() }
    }
}

impl Observation {
    /// Returns the change's number.
    pub fn push(&mut self, change: Change) -> u64 {
        self.sequence += 1;
        self.changes.push_back(Numbered { sequence: self.sequence, change });
        if self.changes.len() > WINDOW {
            self.changes.pop_front();
            self.dropped_changes += 1;
        }
        self.sequence
    }

    #[must_use]
    pub fn with_titles_cut(&self, title_truncated: bool) -> Self {
        Self { title_truncated, ..self.clone() }
    }
}

#[derive(Debug, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct TabReport {
    pub id: TabId,
    pub title: String,
    pub url: String,
    pub active: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct Report {
    pub tabs: Vec<TabReport>,
    pub observation: Observation,
}

/// A tab's origin, or `about:blank` for one that the SDK would end the run over.
pub fn reported_origin(url: &str) -> String {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let acceptable = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => {
            name.len() <= 253 && name.strip_suffix('.').unwrap_or(name).split('.').all(is_label)
        }
        other => other.is_some(),
    };
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https") && acceptable(url));
    url.map_or_else(|| "about:blank".to_owned(), |url| url.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_only_origins_that_the_sdk_takes() {
        let cases = [
            ("https://user:pw@Example.com:8443/a?b#c", "https://example.com:8443"),
            ("http://[::1]:3000/", "http://[::1]:3000"),
            ("http://0x7f.1/", "http://127.0.0.1"),
            ("http://my_host.test/", "about:blank"),
            ("http://-a.test/", "about:blank"),
            ("http://a..test/", "about:blank"),
            ("blob:https://example.com/1", "about:blank"),
            ("chrome-error://chromewebdata/", "about:blank"),
            ("", "about:blank"),
        ];
        for (url, origin) in cases {
            assert_eq!(reported_origin(url), origin, "{url}");
        }
    }
}
