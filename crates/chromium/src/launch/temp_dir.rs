//! Private temporary folders that do not pile up when their owner is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = "followspot-tmp-";
const LOCK: &str = "owner";
const CONTENT: &str = "d";

/// A folder with no lock file is either being created or partly removed. This age rules out the first.
const STALE_AGE: Duration = Duration::from_secs(60);

/// A temporary folder that only this user can open. It is removed when dropped, or else by the next
/// launch after this process has ended.
///
/// Its owner holds a file lock, which the system releases however the process ends. A process id
/// would not do: ids are reused, and containers that share a folder do not share them.
#[derive(Debug)]
pub struct TempDir {
    root: PathBuf,
    path: PathBuf,
    lock: Option<File>,
}

impl TempDir {
    /// Makes a folder that the browser can reach.
    pub(super) fn for_browser(snap_folder: Option<&Path>) -> io::Result<Self> {
        let Some(folder) = snap_folder else { return Self::within(&std::env::temp_dir()) };
        fs::create_dir_all(folder)?;
        Self::within(folder)
    }

    /// Makes a folder in `parent`. Only the parents that [`Self::for_browser`] picks are swept.
    pub fn within(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let root = builder.prefix(PREFIX).tempdir_in(parent)?;
        // The lock gets its name only once it is held, so that a sweep never finds it free.
        let unnamed = root.path().join("new");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, root.path().join(LOCK))?;
        let path = root.path().join(CONTENT);
        fs::create_dir(&path)?;
        Ok(Self { root: root.keep(), path, lock: Some(lock) })
    }

    /// The folder, empty at first.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes this user's folders whose owners have ended.
    pub(super) fn sweep(snap_folder: Option<PathBuf>) {
        let parents = snap_folder.into_iter().chain([std::env::temp_dir()]);
        for entry in parents.flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && is_abandoned(&entry).unwrap_or(false)
            {
                // The lock file goes last, so that the next sweep retries if this one fails.
                if remove(&entry.path().join(CONTENT)) {
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
        }
    }
}

/// Removes a folder, and says whether it is gone.
fn remove(folder: &Path) -> bool {
    fs::remove_dir_all(folder).is_ok() || !folder.exists()
}

fn is_abandoned(entry: &fs::DirEntry) -> io::Result<bool> {
    let folder = entry.metadata()?;
    if !folder.is_dir() || !super::process::is_owned_by_user(&folder) {
        return Ok(false);
    }
    Ok(match File::options().write(true).open(entry.path().join(LOCK)) {
        Ok(lock) => lock.try_lock().is_ok(),
        Err(error) => {
            error.kind() == io::ErrorKind::NotFound
                && folder.modified()?.elapsed().is_ok_and(|age| age > STALE_AGE)
        }
    })
}

impl Drop for TempDir {
    fn drop(&mut self) {
        // A process that has just been killed may finish a write, or on Windows still hold a file.
        for _ in 0..20 {
            if remove(&self.path) {
                self.lock = None;
                let _ = fs::remove_dir_all(&self.root);
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
