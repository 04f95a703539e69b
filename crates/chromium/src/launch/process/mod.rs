//! The browser's process, from spawn to clean-up.
//!
//! Each browser has a thread of its own that starts it and waits for it. tokio's processes would
//! install a `SIGCHLD` handler that replaces Node's, and Linux sends the parent-death signal when the
//! starting *thread* ends, which a pooled one does after some idle seconds.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use followspot_cdp::Connection;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use super::{CLOSE_GRACE, TempDir};
pub(super) use system::{is_owned_by_user, is_root};

const LOG_BYTES: usize = 2000;

/// A running browser. Dropping it kills the browser and its child processes, unless it has a profile to
/// save: then it exits by itself when its pipe closes.
pub(crate) struct Process {
    pub pid: u32,
    pub keeps_profile: bool,
    /// Cleared when the browser exits, since its id may then be reused.
    group: Arc<Mutex<Option<system::ProcessGroup>>>,
    /// How the browser ended, set once its temporary folder is gone too.
    exit_status: watch::Receiver<Option<String>>,
    /// The end of its standard error. The channel closes once all of it has been read.
    log: watch::Receiver<Vec<u8>>,
}

impl Process {
    /// Starts the browser, which keeps `temp_dir` until it ends. If this process dies, a browser that
    /// `keeps_profile` is left to save it and exit by itself; any other is killed.
    pub async fn spawn(
        mut command: Command,
        temp_dir: TempDir,
        keeps_profile: bool,
    ) -> io::Result<(Self, Connection)> {
        let (connection, browser_end) = system::prepare(&mut command, temp_dir.path(), keeps_profile)?;
        // A dump holds pages' memory, and would otherwise stay among the user's own browser's reports.
        command.env("BREAKPAD_DUMP_LOCATION", temp_dir.path().join("crashes"));
        let (errors, errors_end) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors_end);
        let (tail, log) = watch::channel(Vec::new());
        thread::Builder::new().name("followspot-log".into()).spawn(move || drain(errors, &tail))?;

        let (started, outcome) = oneshot::channel();
        thread::Builder::new().name("followspot-browser".into()).spawn(move || {
            let spawned = command.spawn();
            // Our copies of the browser's ends would keep its pipes from closing when it dies.
            drop((command, browser_end));
            let mut child = match spawned {
                Ok(child) => child,
                Err(error) => return drop(started.send(Err(error))),
            };
            let group = Arc::new(Mutex::new(Some(system::ProcessGroup::of(&child, keeps_profile))));
            let (ended, exit_status) = watch::channel(None);
            let process = Self { pid: child.id(), keeps_profile, group: group.clone(), exit_status, log };
            // If the launch was cancelled, the process is dropped here and so ends.
            drop(started.send(Ok(process)));
            let status = child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
            if let Some(children) = group.lock().take() {
                children.kill();
            }
            drop(temp_dir);
            ended.send_replace(Some(status));
        })?;
        Ok((outcome.await.map_err(io::Error::other)??, connection))
    }

    pub fn kill(&self) {
        if let Some(group) = &*self.group.lock() {
            group.kill();
        }
    }

    /// Waits until the browser and its temporary folder are gone, and says how it ended.
    pub async fn ended(&self) -> String {
        let mut exit_status = self.exit_status.clone();
        exit_status.wait_for(Option::is_some).await.ok().and_then(|status| status.clone()).unwrap_or_default()
    }

    /// The last lines that a browser that has ended wrote to its standard error.
    pub async fn log(&self) -> String {
        let mut log = self.log.clone();
        // A process outside its group may hold the pipe open.
        let _ = timeout(CLOSE_GRACE, log.wait_for(|_| false)).await;
        String::from_utf8_lossy(&log.borrow()).trim().replace(|c: char| c.is_control() && c != '\n', "")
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
fn drain(mut errors: io::PipeReader, tail: &watch::Sender<Vec<u8>>) {
    let mut chunk = [0; 8192];
    loop {
        match errors.read(&mut chunk) {
            Ok(count @ 1..) => tail.send_modify(|tail| {
                tail.extend_from_slice(&chunk[..count]);
                let excess = tail.len().saturating_sub(LOG_BYTES);
                tail.drain(..excess);
            }),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
