//! Downloads: denied, or held in a private quarantine until `download_file` asks for one.
//!
//! The browser names each file after its transfer's id, so no word from a page becomes a path.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use followspot_cdp::{Event, Session};
use followspot_chromium::{BrowserContext, TempDir};
use followspot_text::unicode;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;
use ts_rs::TS;
use url::Url;

use crate::error::{Error, Result};
use crate::grants::whole_bytes;
use crate::log::LogLevel;
use crate::members::Request;
use crate::options::wrong;
use crate::tabs::{Change, DownloadStatus, Navigation, Setback, TabId};
use crate::tracker::{Observer, Tracker};

/// Past this many files the oldest finished one goes; if none has finished, the new one is blocked.
const MAX_HELD: usize = 32;
/// For all of them together, unless one file may be larger.
const MAX_HELD_BYTES: u64 = 2 << 30;
/// Within every file system's 255 bytes, with room for a suffix.
const MAX_NAME_BYTES: usize = 200;

/// The browser announces a download a moment after the call that started it has returned.
const ANNOUNCEMENT: Duration = Duration::from_secs(1);
/// Any other call sends input or navigates, and so may start a download.
const READS: [&str; 9] = [
    "read_page",
    "read_page_scoped",
    "get_page_text",
    "find",
    "wait_for",
    "screenshot",
    "zoom",
    "read_diagnostics",
    "download_file",
];

/// A finished download that a grant may accept.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "browser.ts")]
pub struct DownloadCandidate {
    /// Unique to this download.
    pub id: String,
    /// The name that the site suggests, as one harmless path segment.
    pub name: String,
    /// The origin that it came from; for a `data:` address, that of the page.
    pub origin: String,
    /// Its size.
    pub bytes: u64,
    /// The tab that started it.
    #[ts(type = "string")]
    pub tab_id: TabId,
}

#[derive(Debug, Clone)]
pub(crate) struct Transfer {
    pub file: DownloadCandidate,
    pub finished: bool,
    /// Where the browser has put it on its own disk, if it says.
    pub stored_at: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    frame_id: String,
    guid: String,
    url: String,
    suggested_filename: String,
    state: String,
    total_bytes: f64,
    received_bytes: f64,
    file_path: Option<String>,
}

pub(crate) struct Downloads {
    tracker: Weak<Tracker>,
    root: Session,
    context: Option<String>,
    /// `None` when downloads are denied, and once they have been cleared.
    quarantine: Mutex<Option<TempDir>>,
    max_bytes: u64,
    /// The oldest first.
    held: Mutex<Vec<Transfer>>,
    /// When the last call that could start a download ended, and whether one has begun since that call did.
    trigger: Mutex<(Instant, bool)>,
    /// The newest tabs, by their top frames. One that opens only to download may close before that is announced.
    recent_tabs: Mutex<Vec<(String, TabId)>>,
}

/// `suggested` as a name that is safe to join to a folder on any system.
fn file_name(suggested: &str) -> String {
    let name = unicode::one_line(suggested).replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    // The end is kept, since that is where the extension is.
    let start = (name.len().saturating_sub(MAX_NAME_BYTES)..name.len()).find(|&at| name.is_char_boundary(at));
    match name[start.unwrap_or(0)..].trim_matches(['.', ' ']) {
        "" => "download".to_owned(),
        name => name.to_owned(),
    }
}

impl Downloads {
    /// Takes over the downloads of the context, unless the driver only watches.
    pub async fn start(context: &BrowserContext, tracker: &Arc<Tracker>) -> Result<Arc<Self>> {
        let settings = tracker.settings.downloads.as_ref();
        let quarantine = settings.map(|settings| {
            let parent = context.snap_folder().or(settings.dir.as_deref());
            TempDir::within(&std::path::absolute(parent.map_or_else(std::env::temp_dir, PathBuf::from))?)
        });
        let quarantine = quarantine
            .transpose()
            .map_err(|cause| followspot_chromium::Error::Io { what: "make a folder for downloads", cause })?;
        let behavior = match &quarantine {
            Some(folder) => {
                // Browserbase stores only what is saved to this relative path.
                let path = if tracker.settings.browserbase {
                    "downloads".into()
                } else {
                    folder.path().to_string_lossy()
                };
                json!({ "behavior": "allowAndName", "downloadPath": path, "eventsEnabled": true })
            }
            None => json!({ "behavior": "deny", "eventsEnabled": true }),
        };
        let downloads = Arc::new(Self {
            tracker: Arc::downgrade(tracker),
            root: context.root().clone(),
            context: context.context_id().map(str::to_owned),
            quarantine: Mutex::new(quarantine),
            max_bytes: settings.map_or(0, crate::grants::DownloadSettings::max_bytes),
            held: Mutex::default(),
            recent_tabs: Mutex::default(),
            trigger: Mutex::new((Instant::now(), false)),
        });
        if !tracker.passive {
            tracker.observers.write().push(downloads.clone());
            let taken = downloads.send("Browser.setDownloadBehavior", behavior);
            if settings.is_some() {
                let patience = tracker.settings.timeouts().action().max(Duration::from_secs(30));
                (tokio::time::timeout(patience, taken)
                    .await
                    .map_err(|_| followspot_chromium::Error::TimedOut("setting up downloads"))?)
                .map_err(|error| {
                    wrong("downloads", format_args!("cannot be used with this browser, which says: {error}"))
                })?;
            }
        }
        Ok(downloads)
    }

    fn send(&self, method: &str, mut params: Value) -> followspot_cdp::Pending<IgnoredAny> {
        if let Some(context) = &self.context {
            params["browserContextId"] = context.as_str().into();
        }
        self.root.send_raw(method, params)
    }

    pub fn transfers(&self) -> Vec<Transfer> {
        self.held.lock().clone()
    }

    /// Until when a download of the last action's may still be announced, and whether one has been.
    pub fn announcements(&self) -> (Instant, bool) {
        let (ended, begun) = *self.trigger.lock();
        (ended + ANNOUNCEMENT, begun)
    }

    /// Waits for the download that the running call is known to have started. Announced during the
    /// next call, it would be taken for that one's.
    pub async fn announced(&self, tracker: &Tracker) {
        let _ =
            tokio::time::timeout(ANNOUNCEMENT, tracker.until(|_| self.trigger.lock().1.then_some(()))).await;
    }

    /// Where a transfer's file is kept.
    pub fn path(&self, id: &str) -> Option<PathBuf> {
        let plain = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        self.quarantine.lock().as_ref().filter(|_| plain).map(|folder| folder.path().join(id))
    }

    pub fn offer(&self, transfer: Transfer) {
        self.held.lock().push(transfer);
    }

    /// Stops offering a transfer, and leaves its file. Says whether it was on offer.
    pub fn withdraw(&self, id: &str) -> bool {
        self.held.lock().extract_if(.., |transfer| transfer.file.id == id).count() > 0
    }

    pub fn delete(&self, id: &str) {
        self.withdraw(id);
        if let Some(path) = self.path(id) {
            let _ = std::fs::remove_file(path);
        }
    }

    /// The browser looks the id up in our context alone, so another context's transfer is safe from this.
    fn cancel(&self, id: &str) {
        self.send("Browser.cancelDownload", json!({ "guid": id }));
        self.delete(id);
    }

    /// Stops what is under way. A context that outlives us gets the browser's own behaviour back.
    pub fn stop(&self, restore: bool) {
        self.transfers()
            .iter()
            .filter(|transfer| !transfer.finished)
            .for_each(|transfer| self.cancel(&transfer.file.id));
        if restore {
            self.send("Browser.setDownloadBehavior", json!({ "behavior": "default" }));
        }
    }

    /// Removes the quarantine, once the browser can no longer write there.
    pub async fn clear(&self) {
        let quarantine = self.quarantine.lock().take();
        if quarantine.is_some() {
            let _ = tokio::task::spawn_blocking(|| drop(quarantine)).await;
        }
    }

    fn on_begin(&self, tracker: &Tracker, params: Params) {
        let starter = {
            let state = tracker.state();
            let frame = state.frames.get(&params.frame_id);
            let listed = frame.filter(|frame| state.tab(frame.tab).is_some_and(|tab| !tab.unlisted));
            listed.map(|frame| (frame.tab, frame.url.clone()))
        };
        let starter = starter.or_else(|| {
            let recent = self.recent_tabs.lock();
            recent.iter().find(|(frame, _)| *frame == params.frame_id).map(|(_, tab)| (*tab, String::new()))
        });
        let allowed = self.quarantine.lock().is_some();
        match starter {
            Some((tab, page)) => {
                self.admit(tracker, tab, &page, params, allowed);
                tracker.update(|_| self.trigger.lock().1 = true);
            }
            None if allowed => self.cancel(&params.guid),
            None => {}
        }
    }

    fn admit(&self, tracker: &Tracker, tab_id: TabId, page: &str, params: Params, allowed: bool) {
        if !allowed {
            return report(
                tracker,
                tab_id,
                DownloadStatus::Blocked,
                "A download was blocked: this application takes no files.",
                None,
            );
        }
        let held = self.transfers();
        if held.len() >= MAX_HELD {
            let Some(oldest) = held.iter().find(|transfer| transfer.finished) else {
                self.cancel(&params.guid);
                return report(
                    tracker,
                    tab_id,
                    DownloadStatus::Blocked,
                    "A download was blocked: too many are under way.",
                    None,
                );
            };
            self.delete(&oldest.file.id);
        }
        let origins = [&params.url, page].map(|url| Url::parse(url).ok().map(|url| url.origin()));
        let origin = origins
            .into_iter()
            .flatten()
            .find(url::Origin::is_tuple)
            .map_or_else(|| "null".to_owned(), |origin| origin.ascii_serialization());
        let name = file_name(&params.suggested_filename);
        let file = DownloadCandidate { id: params.guid, name: name.clone(), origin, bytes: 0, tab_id };
        self.offer(Transfer { file, finished: false, stored_at: None });
        report(
            tracker,
            tab_id,
            DownloadStatus::Started,
            "A download has started. download_file, with a grant, hands it over.",
            Some(name),
        );
    }

    fn on_progress(&self, tracker: &Tracker, params: Params) {
        let mut held = self.held.lock();
        let others: u64 =
            held.iter().filter(|other| other.file.id != params.guid).map(|other| other.file.bytes).sum();
        let Some(transfer) = held.iter_mut().find(|transfer| transfer.file.id == params.guid) else {
            drop(held);
            // A small file can finish before its cancellation arrives.
            if params.state == "completed" {
                self.delete(&params.guid);
            }
            return;
        };
        let tab = transfer.file.tab_id;
        transfer.file.bytes = whole_bytes(params.received_bytes);
        let size = transfer.file.bytes.max(whole_bytes(params.total_bytes));
        let too_large =
            size > self.max_bytes || size.saturating_add(others) > self.max_bytes.max(MAX_HELD_BYTES);
        let finished = params.state == "completed" && !too_large;
        (transfer.finished, transfer.stored_at) = (finished, params.file_path);
        drop(held);
        if too_large {
            self.cancel(&params.guid);
            tracker.log(
                LogLevel::Warn,
                "A download was stopped: it is over downloads.maxBytes, or the quarantine is full",
                json!({ "tabId": tab }),
            );
            report(tracker, tab, DownloadStatus::Blocked, "A download was stopped: it is too large.", None);
        } else if params.state == "canceled" {
            self.delete(&params.guid);
            report(tracker, tab, DownloadStatus::Failed, "A download has failed.", None);
        } else if finished {
            tracker.update(|state| {
                state
                    .observation
                    .push(Change::Download { tab_id: Some(tab), status: DownloadStatus::Completed });
            });
        }
    }
}

fn report(tracker: &Tracker, tab: TabId, status: DownloadStatus, note: &str, name: Option<String>) {
    tracker.update(|state| {
        state.observation.push(Change::Download { tab_id: Some(tab), status });
        state.note(note.to_owned(), name);
    });
}

impl Observer for Downloads {
    fn attached(&self, id: TabId, _: &Session) {
        let Some(tracker) = self.tracker.upgrade() else { return };
        let top = tracker.state().tab(id).filter(|tab| !tab.unlisted).map(|tab| (tab.target.clone(), id));
        let mut recent = self.recent_tabs.lock();
        if let Some(top) = top.filter(|top| !recent.contains(top)) {
            recent.insert(0, top);
            recent.truncate(MAX_HELD);
        }
    }

    fn before<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, ()> {
        self.trigger.lock().1 &= READS.contains(&request.member.as_str());
        Box::pin(std::future::ready(()))
    }

    fn after(&self, request: &Request, _: Option<&Error>) {
        if !READS.contains(&request.member.as_str()) {
            self.trigger.lock().0 = Instant::now();
        }
    }

    /// These events come to every context of the browser.
    fn event(&self, _: Option<TabId>, event: &Event) {
        let handler = match event.method {
            "Browser.downloadWillBegin" => Self::on_begin,
            "Browser.downloadProgress" => Self::on_progress,
            _ => return,
        };
        if let Some((tracker, params)) = self.tracker.upgrade().zip(event.parse()) {
            handler(self, &tracker, params);
        }
    }
}

impl Tracker {
    /// A navigation that turns out to be a download has ended.
    pub(crate) fn on_download(&self, event: &Event) {
        let Params { frame_id, .. } = event.parse().unwrap_or_default();
        self.update(|state| {
            if let Some(frame) = state.frames.get_mut(&frame_id) {
                (frame.navigation, frame.setback) = (Navigation::Idle, Some(Setback::Download));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_harmless_segment() {
        let long = format!("{}.pdf", "é".repeat(300));
        let cases = [
            ("report 1.pdf", "report 1.pdf"),
            ("../../.bashrc", "_.._.bashrc"),
            ("C:\\a\nb.txt", "C__a b.txt"),
            ("..", "download"),
            ("", "download"),
            ("a\u{202e}fdp.exe", "afdp.exe"),
            (&long, &long[404..]),
        ];
        for (suggested, name) in cases {
            assert_eq!(file_name(suggested), name, "{suggested}");
        }
    }
}
