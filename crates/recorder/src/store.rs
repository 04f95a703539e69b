//! The folder of all runs: finding, reading and expiring them.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::Serialize;

use crate::crypto::KeySource;
use crate::events::now;
use crate::folder::{Folder, HEADER, LOCK, STEPS};
use crate::format::{RunHeader, RunStatus, Step, is_id};
use crate::{Environment, Error, ReadOptions};

const DAY_MS: f64 = 86_400_000.0;

/// A run as it is on the disk.
#[derive(Serialize)]
pub struct StoredRun {
    #[serde(flatten)]
    pub header: RunHeader,
    pub dir: PathBuf,
    pub steps: Vec<Step>,
}

/// Reads a run, which may still be being recorded.
pub fn read_run(options: &ReadOptions, environment: &Environment) -> Result<StoredRun, Error> {
    let (folder, header) = find(options, environment)?;
    Ok(StoredRun { header, steps: folder.read_steps()?, dir: folder.path })
}

/// Reads the page text that a step's `snapshotRef` names.
pub fn read_snapshot(
    options: &ReadOptions,
    environment: &Environment,
    file: &str,
) -> Result<Option<String>, Error> {
    find(options, environment)?.0.read_snapshot(file)
}

fn find(options: &ReadOptions, environment: &Environment) -> Result<(Folder, RunHeader), Error> {
    let ReadOptions { dir, id, encryption_key, passphrase } = options;
    let store = Store::new(dir.as_deref(), encryption_key.as_deref(), passphrase.as_deref(), environment)?;
    let id = id.clone().or_else(|| store.latest());
    store.open(&id.ok_or_else(|| Error::NoRun(format!("there are no runs in {}", store.root.display())))?)
}

/// A folder of runs, and their key.
pub(crate) struct Store {
    pub(crate) root: PathBuf,
    pub(crate) key: Option<KeySource>,
}

impl Store {
    pub(crate) fn new(
        dir: Option<&str>,
        key: Option<&str>,
        passphrase: Option<&str>,
        environment: &Environment,
    ) -> Result<Self, Error> {
        Ok(Self { root: environment.root(dir), key: KeySource::pick(key, passphrase, environment)? })
    }

    pub(crate) fn open(&self, id: &str) -> Result<(Folder, RunHeader), Error> {
        Folder::open(&self.root, id, self.key.as_ref())
    }

    /// The id of the run that started last.
    fn latest(&self) -> Option<String> {
        let dated = self.ids().into_iter().filter_map(|id| Some((self.started_at(&id)?, id)));
        dated.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, id)| id)
    }

    /// The names of the folders in `root` that hold a `run.json`, in order.
    pub(crate) fn ids(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut ids: Vec<_> = entries
            .filter(|entry| {
                entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.path().join(HEADER).is_file()
            })
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|id| is_id(id))
            .collect();
        ids.sort();
        ids
    }

    /// `None` for a folder that is not a run. A run that does not decrypt is dated by its file, since
    /// skipping it would make an older run the latest.
    fn started_at(&self, id: &str) -> Option<f64> {
        match self.open(id) {
            Ok((_, header)) => header.started_at.as_f64(),
            Err(Error::Key(_)) => modified_at(&self.root.join(id).join(HEADER)),
            Err(_) => None,
        }
    }

    /// Our recorder holds a lock. For another SDK's run, the only sign is a step written after `cutoff`.
    fn is_being_written(&self, id: &str, cutoff: f64) -> bool {
        let path = self.root.join(id);
        let has_ended = || self.open(id).is_ok_and(|(_, run)| run.status != RunStatus::Running);
        File::open(path.join(LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
            || (modified_at(&path.join(STEPS)).is_some_and(|written| written >= cutoff) && !has_ended())
    }

    /// Deletes the runs that started more than `days` ago and are no longer being written.
    /// Anything else in `root` is left alone.
    pub(crate) fn expire(&self, days: f64) -> Result<(), Error> {
        #[expect(clippy::cast_precision_loss, reason = "milliseconds since 1970 are far below 2^53")]
        let cutoff = now() as f64 - days * DAY_MS;
        for id in self.ids() {
            if self.started_at(&id).is_some_and(|started| started < cutoff)
                && !self.is_being_written(&id, cutoff)
            {
                let path = self.root.join(id);
                // Another process may be expiring the same run.
                std::fs::remove_dir_all(&path)
                    .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
                    .map_err(Error::at(&path))?;
            }
        }
        Ok(())
    }
}

fn modified_at(file: &Path) -> Option<f64> {
    Some(file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64() * 1000.0)
}
