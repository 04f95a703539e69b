//! One run's folder: all writes go through it, and it takes only [`Clean`] values.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::Error;
use crate::crypto::{Key, KeySource, is_encrypted};
use crate::format::{RunHeader, Step, is_id};
use crate::scrub::Clean;

pub(crate) const HEADER: &str = "run.json";
pub(crate) const STEPS: &str = "steps.jsonl";
pub(crate) const ANALYSIS_INPUT: &str = "analysis-input.jsonl";

/// Locked while the run is being recorded. The system releases the lock if the process dies.
pub(crate) const LOCK: &str = ".lock";

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    id: String,
    key: Option<Key>,
    _lock: Option<tempfile::NamedTempFile>,
}

impl Folder {
    pub(crate) fn create(
        root: &Path,
        header: &Clean<RunHeader>,
        source: Option<&KeySource>,
    ) -> Result<Self, Error> {
        create_private(root)?;
        let key = source.map(|source| source.key(root, true)).transpose()?;
        let path = root.join(&header.id);
        create_private(&path.join("snapshots"))?;
        let lock = tempfile::Builder::new()
            .prefix(LOCK)
            .rand_bytes(0)
            .tempfile_in(&path)
            .map_err(Error::at(&path))?;
        // A file system without locks can still hold a run.
        let _ = lock.as_file().lock();
        let folder = Self { path, id: header.id.clone(), key, _lock: Some(lock) };
        folder.append_raw(STEPS, "")?;
        folder.write_header(header)?;
        Ok(folder)
    }

    pub(crate) fn open(
        root: &Path,
        id: &str,
        source: Option<&KeySource>,
    ) -> Result<(Self, RunHeader), Error> {
        if !is_id(id) {
            return Err(Error::Option { name: "id", problem: "must be 1 to 128 letters, digits, _ or -" });
        }
        let mut folder = Self { path: root.join(id), id: id.to_owned(), key: None, _lock: None };
        let missing = || Error::NoRun(format!("there is no run {id} in {}", root.display()));
        let stored = folder.read_raw(HEADER)?.ok_or_else(missing)?;
        if is_encrypted(&stored) {
            let hint = "give its encryptionKey or passphrase, or set STEPLIGHT_ENCRYPTION_KEY or STEPLIGHT_PASSPHRASE";
            let source = source.ok_or_else(|| Error::Key(format!("run {id} is encrypted: {hint}")))?;
            folder.key = Some(source.key(root, false)?);
        }
        let header = serde_json::from_str(&folder.decrypt(stored, HEADER)?).map_err(|error| {
            Error::NoRun(format!("{} is not a Steplight run: {error}", folder.path.join(HEADER).display()))
        })?;
        Ok((folder, header))
    }

    pub(crate) fn write_header(&self, header: &Clean<RunHeader>) -> Result<(), Error> {
        let json = serde_json::to_string_pretty(&**header).expect("a header is plain data");
        self.replace(HEADER, &self.encrypt(json, HEADER))
    }

    /// Appends a line in one write, so that a killed process leaves at most the last one torn.
    pub(crate) fn append(&self, file: &str, value: &Clean<impl Serialize>) -> Result<(), Error> {
        self.append_raw(file, &self.line(file, value))
    }

    pub(crate) fn write_lines(&self, file: &str, values: &[Clean<impl Serialize>]) -> Result<(), Error> {
        self.replace(file, &values.iter().map(|value| self.line(file, value)).collect::<String>())
    }

    pub(crate) fn write_snapshot(&self, file: &str, text: Clean<String>) -> Result<(), Error> {
        self.replace(file, &self.encrypt(text.into_inner(), file))
    }

    pub(crate) fn remove(&self, file: &str) -> Result<(), Error> {
        let path = self.path.join(file);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::at(&path)(error)),
            _ => Ok(()),
        }
    }

    /// The lines that parse. One that does not was torn by a crash, or is being written.
    pub(crate) fn read_lines<T: DeserializeOwned>(&self, file: &str) -> Result<Vec<T>, Error> {
        let mut values = Vec::new();
        for line in self.read_raw(file)?.unwrap_or_default().lines() {
            match self.decrypt(line.to_owned(), file) {
                Ok(json) => values.extend(serde_json::from_str(&json)),
                Err(_) if serde_json::from_str::<IgnoredAny>(line).is_err() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(values)
    }

    pub(crate) fn read_steps(&self) -> Result<Vec<Step>, Error> {
        let mut steps: Vec<Step> = self.read_lines(STEPS)?;
        steps.sort_by_key(|step| step.index);
        Ok(steps)
    }

    pub(crate) fn read_snapshot(&self, file: &str) -> Result<Option<String>, Error> {
        let step = file.strip_prefix("snapshots/").and_then(|name| name.strip_suffix(".txt"));
        if !step.is_some_and(is_id) {
            return Ok(None);
        }
        self.read_raw(file)?.map(|stored| self.decrypt(stored, file)).transpose()
    }

    fn line(&self, file: &str, value: &Clean<impl Serialize>) -> String {
        self.encrypt(serde_json::to_string(&**value).expect("a line is plain data"), file) + "\n"
    }

    fn encrypt(&self, text: String, file: &str) -> String {
        match &self.key {
            Some(key) => key.encrypt(&text, &format!("{}/{file}", self.id)),
            None => text,
        }
    }

    fn decrypt(&self, stored: String, file: &str) -> Result<String, Error> {
        let Some(key) = &self.key else { return Ok(stored) };
        let name = format!("{}/{file}", self.id);
        let wrong =
            || Error::Key(format!("{name} does not decrypt: the key is wrong, or the file was changed"));
        key.decrypt(&stored, &name).ok_or_else(wrong)
    }

    fn read_raw(&self, file: &str) -> Result<Option<String>, Error> {
        let path = self.path.join(file);
        match fs::read(&path) {
            // A torn line may end inside a character.
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(Error::at(&path)(error)),
        }
    }

    fn append_raw(&self, file: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(file);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = options.create(true).append(true).open(&path);
        opened.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::at(&path))
    }

    /// Readers see the old file or the new one, never a part.
    fn replace(&self, file: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(file);
        let write = || {
            let mut temporary = tempfile::NamedTempFile::new_in(&self.path)?;
            temporary.write_all(text.as_bytes())?;
            temporary.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(Error::at(&path))
    }
}

fn create_private(path: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(Error::at(path))
}
