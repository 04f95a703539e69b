//! The browser's process, from its start to the removal of what it leaves.
//!
//! Each browser has a thread of its own that starts it and waits for it. tokio's processes would
//! install a `SIGCHLD` handler in Node's place, and Linux sends the parent-death signal when the
//! starting *thread* ends, which a pooled one does after some idle seconds.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use followspot_cdp::Connection;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::discovery::snap_folder;
use super::{BrowserContext, TempDir};
pub(super) use system::{is_ours, is_root};

const LOG_BYTES: usize = 2000;

/// A running browser. Dropping it kills the browser and all its helpers, unless it has a profile to
/// save: then it exits by itself when its pipe closes.
pub(super) struct Process {
    pub pid: u32,
    pub keeps_profile: bool,
    snap_folder: Option<PathBuf>,
    /// Emptied when the browser has ended, after which its id may be someone else's.
    family: Arc<Mutex<Option<system::Family>>>,
    /// How the browser ended, set once its temporary folder is gone too.
    ending: watch::Receiver<Option<String>>,
    log: Arc<Mutex<Vec<u8>>>,
}

impl Process {
    /// Starts the browser, which keeps `scratch` until it ends. One whose profile is `kept` is left
    /// to save it and exit by itself when this process dies; any other is killed outright.
    pub async fn spawn(mut command: Command, scratch: TempDir, kept: bool) -> io::Result<(Self, Connection)> {
        let (connection, browser_end) = system::prepare(&mut command, scratch.path(), kept)?;
        // A dump holds pages' memory, and would otherwise stay among the user's own browser's reports.
        command.env("BREAKPAD_DUMP_LOCATION", scratch.path().join("crashes"));
        let (errors, errors_end) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors_end);
        let log = Arc::new(Mutex::new(Vec::new()));
        let tail = log.clone();
        thread::Builder::new().name("followspot-log".into()).spawn(move || drain(errors, &tail))?;

        let snap_folder = snap_folder(command.get_program().as_ref());
        let (started, outcome) = oneshot::channel();
        thread::Builder::new().name("followspot-browser".into()).spawn(move || {
            let spawned = command.spawn();
            // Our copies of the browser's ends would keep its pipes from closing when it dies.
            drop((command, browser_end));
            let mut child = match spawned {
                Ok(child) => child,
                Err(error) => return drop(started.send(Err(error))),
            };
            let family = Arc::new(Mutex::new(Some(system::Family::of(&child, kept))));
            let (ended, ending) = watch::channel(None);
            // If the launch has been given up, the process is dropped here and so ends.
            drop(started.send(Ok(Self {
                pid: child.id(),
                keeps_profile: kept,
                snap_folder,
                family: family.clone(),
                ending,
                log,
            })));
            let status = child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
            if let Some(helpers) = family.lock().take() {
                helpers.kill();
            }
            drop(scratch);
            ended.send_replace(Some(status));
        })?;
        Ok((outcome.await.map_err(io::Error::other)??, connection))
    }

    pub fn kill(&self) {
        if let Some(family) = &*self.family.lock() {
            family.kill();
        }
    }

    /// Waits until the browser and its temporary folder are gone, and says how it ended.
    pub async fn ended(&self) -> String {
        let mut ending = self.ending.clone();
        ending.wait_for(Option::is_some).await.ok().and_then(|status| status.clone()).unwrap_or_default()
    }

    /// The last lines that the browser wrote to its standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.log.lock()).trim().replace(|c: char| c.is_control() && c != '\n', "")
    }
}

impl BrowserContext {
    /// The folder that we share with a launched browser that is a snap.
    pub fn snap_folder(&self) -> Option<&Path> {
        self.browser.process.as_ref()?.snap_folder.as_deref()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.keeps_profile {
            self.kill();
        }
    }
}

/// A browser whose standard error is not read freezes once the pipe is full.
fn drain(mut errors: io::PipeReader, tail: &Mutex<Vec<u8>>) {
    let mut chunk = [0; 8192];
    loop {
        match errors.read(&mut chunk) {
            Ok(count @ 1..) => {
                let mut tail = tail.lock();
                tail.extend_from_slice(&chunk[..count]);
                let excess = tail.len().saturating_sub(LOG_BYTES);
                tail.drain(..excess);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
