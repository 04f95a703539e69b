//! Encryption at rest, byte for byte as Steplight does it: AES-256-GCM envelopes, and scrypt for passphrases.

use std::io::{ErrorKind, Write};
use std::path::Path;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_encoding::HEXLOWER_PERMISSIVE;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::text::random;
use crate::{Environment, Error};

/// Readers recognise an envelope by this prefix.
const PREFIX: &str = r#"{"steplight":"enc-v1""#;
const TAG_BYTES: usize = 16;
const SALT_FILE: &str = ".steplight-enc.json";
const CHECK_TEXT: &str = "steplight-ok";
const MAX_SCRYPT_BYTES: u64 = 128 << 20;

pub(crate) fn is_encrypted(text: &str) -> bool {
    text.starts_with(PREFIX)
}

#[derive(Clone)]
pub(crate) struct Key(Aes256Gcm);

impl Key {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let bytes =
            HEXLOWER_PERMISSIVE.decode(text.as_bytes()).ok().or_else(|| STANDARD.decode(text).ok())?;
        Aes256Gcm::new_from_slice(&bytes).ok().map(Self)
    }

    /// The envelope of `text`, which decrypts only under the same `name`.
    pub(crate) fn encrypt(&self, text: &str, name: &str) -> String {
        let iv = random::<12>();
        let payload = Payload { msg: text.as_bytes(), aad: name.as_bytes() };
        let encrypted = self.0.encrypt(&iv.into(), payload).expect("a run's files are far below GCM's limit");
        let (ct, tag) = encrypted.split_at(encrypted.len() - TAG_BYTES);
        let [iv, tag, ct] = [&iv[..], tag, ct].map(|bytes| STANDARD.encode(bytes));
        format!(r#"{PREFIX},"iv":"{iv}","tag":"{tag}","ct":"{ct}"}}"#)
    }

    pub(crate) fn decrypt(&self, envelope: &str, name: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Envelope {
            iv: String,
            tag: String,
            ct: String,
        }
        let Envelope { iv, tag, ct } = serde_json::from_str(envelope).ok()?;
        let iv: [u8; 12] = STANDARD.decode(iv).ok()?.try_into().ok()?;
        let mut encrypted = STANDARD.decode(ct).ok()?;
        STANDARD.decode_vec(tag, &mut encrypted).ok()?;
        let text = self.0.decrypt(&iv.into(), Payload { msg: &encrypted, aad: name.as_bytes() }).ok()?;
        String::from_utf8(text).ok()
    }
}

/// Where a key comes from.
pub(crate) enum KeySource {
    Key(Box<Key>),
    Passphrase(String),
}

impl KeySource {
    /// The options' key or passphrase, else the environment's.
    pub(crate) fn pick(
        key: Option<&str>,
        passphrase: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<Self>, Error> {
        const SHAPE: &str = "must be 32 bytes, as 64 hex digits or base64";
        let parse = |key| Key::parse(key).map(|key| Some(Self::Key(Box::new(key))));
        match (key, passphrase, environment.get("ENCRYPTION_KEY")) {
            (Some(key), ..) => parse(key).ok_or(Error::Option { name: "encryptionKey", problem: SHAPE }),
            (_, Some(""), _) => Err(Error::Option { name: "passphrase", problem: "must not be empty" }),
            (_, None, Some(key)) => {
                parse(key).ok_or_else(|| Error::Key(format!("STEPLIGHT_ENCRYPTION_KEY {SHAPE}")))
            }
            _ => Ok(passphrase.or(environment.get("PASSPHRASE")).map(|p| Self::Passphrase(p.to_owned()))),
        }
    }

    /// The key for the runs in `root`. With `create`, a folder that has no salt yet is given one.
    pub(crate) fn key(&self, root: &Path, create: bool) -> Result<Key, Error> {
        let passphrase = match self {
            Self::Key(key) => return Ok(Key::clone(key)),
            Self::Passphrase(passphrase) => passphrase,
        };
        let path = root.join(SALT_FILE);
        if create && !path.exists() {
            Salt::create(root, &path, passphrase)?;
        }
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Error::Key(format!(
                    "no run in {} was encrypted with a passphrase",
                    root.display()
                )));
            }
            text => text.map_err(Error::at(&path))?,
        };
        let damaged = || Error::Key(format!("{} is damaged", path.display()));
        let salt: Salt = serde_json::from_str(&text).map_err(|_| damaged())?;
        let key = salt.derive_key(passphrase).ok_or_else(damaged)?;
        if key.decrypt(&salt.check, "check").as_deref() == Some(CHECK_TEXT) {
            Ok(key)
        } else {
            Err(Error::Key(format!("the passphrase is not the one that {} was set up with", root.display())))
        }
    }
}

/// The file that all the runs of a folder share.
#[derive(Deserialize, Serialize)]
struct Salt {
    v: u32,
    kdf: String,
    #[serde(rename = "N")]
    n: u32,
    r: u32,
    p: u32,
    #[serde(rename = "salt")]
    base64: String,
    check: String,
}

impl Salt {
    /// Of two processes that start at once, one links its whole file into place and the other reads it.
    fn create(root: &Path, path: &Path, passphrase: &str) -> Result<(), Error> {
        let base64 = STANDARD.encode(random::<16>());
        let mut salt =
            Self { v: 1, kdf: "scrypt".into(), n: 32768, r: 8, p: 1, base64, check: String::new() };
        salt.check =
            salt.derive_key(passphrase).expect("these parameters are valid").encrypt(CHECK_TEXT, "check");
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(root)?;
            file.write_all(&serde_json::to_vec(&salt)?)?;
            // Every run in the folder is lost with this file.
            file.as_file().sync_all()?;
            match file.persist_noclobber(path) {
                Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
                _ => Ok(()),
            }
        };
        write().map_err(Error::at(path))
    }

    fn derive_key(&self, passphrase: &str) -> Option<Key> {
        /// Deriving a key takes a tenth of a second, and a process nearly always has one passphrase.
        static LAST: Mutex<Option<(String, Key)>> = Mutex::new(None);
        let Self { n, r, p, base64, .. } = self;
        let inputs = format!("{n} {r} {p} {base64} {passphrase}");
        if let Some((_, key)) = LAST.lock().as_ref().filter(|(last, _)| *last == inputs) {
            return Some(key.clone());
        }
        let memory = (u64::from(*n) * u64::from(*r)).checked_mul(128)?;
        if !n.is_power_of_two() || memory > MAX_SCRYPT_BYTES || *p > 16 {
            return None;
        }
        let params = scrypt::Params::new(u8::try_from(n.ilog2()).ok()?, *r, *p).ok()?;
        let mut bytes = [0; 32];
        scrypt::scrypt(passphrase.as_bytes(), &STANDARD.decode(base64).ok()?, &params, &mut bytes).ok()?;
        let key = Key(Aes256Gcm::new(&bytes.into()));
        *LAST.lock() = Some((inputs, key.clone()));
        Some(key)
    }
}
