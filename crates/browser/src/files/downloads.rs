//! Downloads: denied, or held in a private quarantine until one is asked for.
//!
//! The browser names each file after its transfer's id, so no word from a page becomes a path.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use followspot_cdp::protocol::browser::{
    BrowserContextId, CancelDownloadParams, SetDownloadBehaviorBehavior as Behavior,
    SetDownloadBehaviorParams,
};
use followspot_cdp::{Event, Session};
use followspot_chromium::{self as chromium, TempDir};
use followspot_text::unicode;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout};
use ts_rs::TS;
use url::Url;

use crate::error::{Error, Result};
use crate::hooks::LogLevel;
use crate::options::{DownloadSettings, whole_bytes};
use crate::state::{Change, DownloadNotice, DownloadStatus, Notice, TabId};
use crate::tabs::{Observer, TabManager};

/// Past this many files the oldest finished one goes; if none has finished, the new one is blocked.
const MAX_HELD: usize = 32;
/// For all of them together, unless one file may be larger.
const MAX_HELD_BYTES: u64 = 2 << 30;
/// Within every file system's 255 bytes, with room for a suffix.
const MAX_NAME_BYTES: usize = 200;

/// The browser announces a download a moment after the call that started it has returned.
const BEGIN_TIMEOUT: Duration = Duration::from_secs(1);

/// A finished download that a grant may accept.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "browser.ts")]
pub struct DownloadCandidate {
    /// Unique to this download.
    pub id: String,
    /// The name that the site suggests, as one harmless path segment.
    pub name: String,
    /// The origin that it came from; for a `data:` URL, that of the page.
    pub origin: String,
    /// Its size.
    pub bytes: u64,
    /// The tab that started it.
    #[ts(type = "string")]
    pub tab_id: TabId,
}

#[derive(Debug, Clone)]
pub struct Transfer {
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

pub struct Downloads {
    manager: Weak<TabManager>,
    root: Session,
    context: Option<BrowserContextId>,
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
    /// Takes over the downloads of the manager's context, unless that only observes.
    pub async fn start(manager: &TabManager) -> Result<Arc<Self>> {
        let settings = manager.settings.downloads.as_ref();
        let quarantine = settings.map(|settings| {
            let parent = manager.context.snap_folder().or(settings.dir.as_deref());
            TempDir::within(&std::path::absolute(parent.map_or_else(std::env::temp_dir, PathBuf::from))?)
        });
        let quarantine = quarantine
            .transpose()
            .map_err(|cause| chromium::Error::Io { what: "make a folder for downloads", cause })?;
        // Browserbase stores only what is saved to this relative path.
        let path = |folder: &TempDir| {
            if manager.settings.browserbase {
                "downloads".into()
            } else {
                folder.path().to_string_lossy().into_owned()
            }
        };
        let download_path = quarantine.as_ref().map(path);
        let downloads = Arc::new(Self {
            manager: manager.weak.clone(),
            root: manager.context.root().clone(),
            context: manager.context.context_id().map(BrowserContextId::new),
            quarantine: Mutex::new(quarantine),
            max_bytes: settings.map_or(0, DownloadSettings::max_bytes),
            held: Mutex::default(),
            recent_tabs: Mutex::default(),
            trigger: Mutex::new((Instant::now(), false)),
        });
        if !manager.passive {
            manager.observe(downloads.clone());
            let behavior = if settings.is_some() { Behavior::AllowAndName } else { Behavior::Deny };
            let command = SetDownloadBehaviorParams {
                download_path,
                events_enabled: Some(true),
                ..downloads.behavior(behavior)
            };
            let reply = downloads.root.send(command);
            if settings.is_some() {
                let reply =
                    timeout(manager.settings.timeouts().action().max(Duration::from_secs(30)), reply).await;
                (reply.map_err(|_| chromium::Error::TimedOut("setting up downloads"))?).map_err(|error| {
                    Error::option(
                        "downloads",
                        format_args!("cannot be used with this browser, which says: {error}"),
                    )
                })?;
            }
        }
        Ok(downloads)
    }

    fn behavior(&self, behavior: Behavior) -> SetDownloadBehaviorParams {
        SetDownloadBehaviorParams {
            browser_context_id: self.context.clone(),
            ..SetDownloadBehaviorParams::new(behavior)
        }
    }

    /// Marks the time in which a call that may start a download runs, until the result is dropped.
    pub fn expect(&self) -> impl Drop {
        self.trigger.lock().1 = false;
        scopeguard::guard(&self.trigger, |trigger| trigger.lock().0 = Instant::now())
    }

    pub fn transfers(&self) -> Vec<Transfer> {
        self.held.lock().clone()
    }

    /// Until when a download of the last action's may still be announced, and whether one has been.
    pub fn announcements(&self) -> (Instant, bool) {
        let (ended, begun) = *self.trigger.lock();
        (ended + BEGIN_TIMEOUT, begun)
    }

    /// Waits for the download that the running call is known to have started. Announced during the
    /// next call, it would be taken for that one's.
    pub async fn announced(&self, manager: &TabManager) {
        let _ = timeout(BEGIN_TIMEOUT, manager.wait_for(|_| self.trigger.lock().1)).await;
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
        self.root
            .post(CancelDownloadParams { guid: id.to_owned(), browser_context_id: self.context.clone() });
        self.delete(id);
    }

    /// Stops what is under way. A context that outlives us gets the browser's own behaviour back.
    pub fn stop(&self, restore: bool) {
        self.transfers()
            .iter()
            .filter(|transfer| !transfer.finished)
            .for_each(|transfer| self.cancel(&transfer.file.id));
        if restore {
            self.root.post(self.behavior(Behavior::Default));
        }
    }

    /// Removes the quarantine, once the browser can no longer write there.
    pub async fn clear(&self) {
        let quarantine = self.quarantine.lock().take();
        if quarantine.is_some() {
            let _ = tokio::task::spawn_blocking(|| drop(quarantine)).await;
        }
    }

    fn on_begin(&self, manager: &TabManager, params: Params) {
        let starter = {
            let state = manager.state();
            let frame = state.frame(&params.frame_id).filter(|frame| state.is_open(frame.tab));
            frame.map(|frame| (frame.tab, frame.url.clone()))
        };
        let starter = starter.or_else(|| {
            let recent = self.recent_tabs.lock();
            recent.iter().find(|(frame, _)| *frame == params.frame_id).map(|(_, tab)| (*tab, String::new()))
        });
        let allowed = self.quarantine.lock().is_some();
        match starter {
            Some((tab, page)) => {
                self.admit(manager, tab, &page, params, allowed);
                manager.update(|_| self.trigger.lock().1 = true);
            }
            None if allowed => self.cancel(&params.guid),
            None => {}
        }
    }

    fn admit(&self, manager: &TabManager, tab_id: TabId, page: &str, params: Params, allowed: bool) {
        if !allowed {
            return report(manager, tab_id, DownloadNotice::NotAllowed);
        }
        let held = self.transfers();
        if held.len() >= MAX_HELD {
            let Some(oldest) = held.iter().find(|transfer| transfer.finished) else {
                self.cancel(&params.guid);
                return report(manager, tab_id, DownloadNotice::TooMany);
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
        report(manager, tab_id, DownloadNotice::Started(name));
    }

    fn on_progress(&self, manager: &TabManager, params: Params) {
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
            manager.hooks.log(
                LogLevel::Warn,
                "A download was stopped: it is over downloads.maxBytes, or the quarantine is full",
                &json!({ "tabId": tab }),
            );
            report(manager, tab, DownloadNotice::TooLarge);
        } else if params.state == "canceled" {
            self.delete(&params.guid);
            report(manager, tab, DownloadNotice::Failed);
        } else if finished {
            manager.update(|state| {
                state.changes.push(Change::Download { tab_id: Some(tab), status: DownloadStatus::Completed });
            });
        }
    }
}

fn report(manager: &TabManager, tab: TabId, notice: DownloadNotice) {
    let status = match notice {
        DownloadNotice::Started(_) => DownloadStatus::Started,
        DownloadNotice::Failed => DownloadStatus::Failed,
        _ => DownloadStatus::Blocked,
    };
    manager.update(|state| {
        state.changes.push(Change::Download { tab_id: Some(tab), status });
        state.notices.push(Notice::Download(notice));
    });
}

impl Observer for Downloads {
    fn attached(&self, id: TabId, _: &Session) {
        let Some(manager) = self.manager.upgrade() else { return };
        let top = manager.state().tab(id).map(|tab| (tab.target.clone(), id));
        let mut recent = self.recent_tabs.lock();
        if let Some(top) = top.filter(|top| !recent.contains(top)) {
            recent.insert(0, top);
            recent.truncate(MAX_HELD);
        }
    }

    /// These events come to every context of the browser.
    fn event(&self, _: Option<TabId>, event: &Event) {
        let handler = match event.method {
            "Browser.downloadWillBegin" => Self::on_begin,
            "Browser.downloadProgress" => Self::on_progress,
            _ => return,
        };
        if let Some((manager, params)) = self.manager.upgrade().zip(event.parse()) {
            handler(self, &manager, params);
        }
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
