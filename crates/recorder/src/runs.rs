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
    Ok(StoredRun { header, steps: read_steps(&folder)?, dir: folder.path })
}

/// Reads the page text that a step's `snapshotRef` names.
pub fn read_snapshot(
    options: &ReadOptions,
    environment: &Environment,
    file: &str,
) -> Result<Option<String>, Error> {
    find(options, environment)?.0.read_snapshot(file)
}

pub(crate) fn read_steps(folder: &Folder) -> Result<Vec<Step>, Error> {
    let mut steps: Vec<Step> = folder.read_lines(STEPS)?;
    steps.sort_by_key(|step| step.index);
    Ok(steps)
}

fn find(options: &ReadOptions, environment: &Environment) -> Result<(Folder, RunHeader), Error> {
    let root = environment.root(options.dir.as_deref());
    let source =
        KeySource::pick(options.encryption_key.as_deref(), options.passphrase.as_deref(), environment)?;
    let open = |id: &str| Folder::open(&root, id, source.as_ref());
    if let Some(id) = &options.id {
        return open(id);
    }
    // A run that does not decrypt is dated by its file. To pass over it would answer with an older run.
    let dated = ids(&root).into_iter().filter_map(|id| Some((started_at(&root, &id, source.as_ref())?, id)));
    match dated.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
        Some((_, id)) => open(&id),
        None => Err(Error::NoRun(format!("there are no runs in {}", root.display()))),
    }
}

/// The names of the folders in `root` that hold a `run.json`, in order.
pub(crate) fn ids(root: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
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

/// `None` for a folder that is not a run.
fn started_at(root: &Path, id: &str, source: Option<&KeySource>) -> Option<f64> {
    match Folder::open(root, id, source) {
        Ok((_, header)) => header.started_at.as_f64(),
        Err(Error::Key(_)) => modified_at(&root.join(id).join(HEADER)),
        Err(_) => None,
    }
}

fn modified_at(file: &Path) -> Option<f64> {
    Some(file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64() * 1000.0)
}

/// Our recorder holds a lock. Of another's run, only a step written after `cutoff` tells.
fn is_being_written(root: &Path, id: &str, source: Option<&KeySource>, cutoff: f64) -> bool {
    let path = root.join(id);
    let has_ended = || Folder::open(root, id, source).is_ok_and(|(_, run)| run.status != RunStatus::Running);
    File::open(path.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
        || (modified_at(&path.join(STEPS)).is_some_and(|written| written >= cutoff) && !has_ended())
}

/// Deletes the runs that started more than `days` ago and are no longer being written. Anything else in `root` is left alone.
pub(crate) fn expire(root: &Path, days: f64, source: Option<&KeySource>) -> Result<(), Error> {
    #[expect(clippy::cast_precision_loss, reason = "milliseconds since 1970 are far below 2^53")]
    let cutoff = now() as f64 - days * DAY_MS;
    for id in ids(root) {
        if started_at(root, &id, source).is_some_and(|started| started < cutoff)
            && !is_being_written(root, &id, source, cutoff)
        {
            let path = root.join(id);
            // Another process may be expiring the same run.
            std::fs::remove_dir_all(&path)
                .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
                .map_err(Error::at(&path))?;
        }
    }
    Ok(())
}
