//! Saved cookies and local storage, in Playwright's format.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use ts_rs::TS;
use url::{Host, Url};

use crate::Error;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Cookies and local storage, as Playwright's `storageState()` gives them.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(export, export_to = "browser.ts")]
pub struct StorageState {
    /// The cookies of all sites.
    pub cookies: Vec<Cookie>,
    /// Local storage, by origin.
    #[serde(default)]
    pub origins: Vec<OriginStorage>,
}

/// A storage state, or the path of a JSON file that holds one.
#[derive(TS)]
#[ts(untagged, export, export_to = "browser.ts")]
#[expect(dead_code, reason = "it only types the option, which is decoded by hand for better errors")]
pub(super) enum StorageSource {
    Path(String),
    State(StorageState),
}

/// One cookie.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "browser.ts")]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Its host. With a leading dot, subdomains get it too.
    pub domain: String,
    /// The path below which it is sent.
    #[serde(default = "root_path")]
    pub path: String,
    /// When it expires, in seconds since 1970; -1 for the end of the session.
    #[serde(default = "end_of_session")]
    pub expires: f64,
    /// Whether scripts are kept from reading it.
    #[serde(default)]
    pub http_only: bool,
    /// Whether it is sent only over HTTPS.
    #[serde(default)]
    pub secure: bool,
    /// Which requests from other sites carry it.
    #[serde(default)]
    pub same_site: SameSite,
    /// The top-level site under which a partitioned cookie is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub partition_key: Option<String>,
    /// Whether a partitioned cookie was set below a frame of another site.
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cross_site_ancestor: Option<bool>,
}

fn root_path() -> String {
    "/".into()
}

fn end_of_session() -> f64 {
    -1.0
}

/// A cookie's `SameSite` attribute.
#[derive(Clone, Copy, Default, Serialize, Deserialize, TS)]
#[ts(export, export_to = "browser.ts")]
pub enum SameSite {
    /// No request from another site.
    Strict,
    /// Only its top-level navigations.
    #[default]
    Lax,
    /// All requests.
    None,
}

/// The local storage of one origin.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "browser.ts")]
pub struct OriginStorage {
    /// Such as `https://example.com`.
    pub origin: String,
    /// Its entries.
    pub local_storage: Vec<StorageItem>,
}

/// One entry of local storage.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(export, export_to = "browser.ts")]
pub struct StorageItem {
    /// Its key.
    pub name: String,
    /// Its value.
    pub value: String,
}

impl StorageState {
    /// Reads the `storageState` option: a state, or a path.
    pub(crate) async fn from_option(option: Option<&Value>) -> Result<Option<Self>, Error> {
        let fail = |problem: String| Error::option("storageState", problem);
        let mut state: Self = match option {
            None => return Ok(None),
            Some(Value::String(text)) if text.trim_start().starts_with(['{', '[']) => {
                return Err(fail("must be a path or an object, not JSON text".into()));
            }
            Some(Value::String(path)) => {
                read(path).await.map_err(|problem| fail(format!("file {path:?} {problem}")))?
            }
            Some(state) => decode(state).map_err(fail)?,
        };
        // The browser drops such cookies, or keeps them where no request finds them, and reports success.
        for (index, cookie) in state.cookies.iter_mut().enumerate() {
            (cookie.domain, cookie.path) = (cookie.domain.trim().into(), cookie.path.trim().into());
            if Host::parse(cookie.domain.trim_start_matches('.')).is_err() {
                return Err(fail(format!("cookies[{index}].domain must be a host, with no scheme or port")));
            }
        }
        let past = 0.0..UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        if !state.cookies.is_empty() && state.cookies.iter().all(|cookie| past.contains(&cookie.expires)) {
            return Err(fail(
                "has only expired cookies: sign in and save it again, or empty its cookies".into(),
            ));
        }
        for (index, storage) in state.origins.iter_mut().enumerate() {
            storage.origin = web_origin(&storage.origin)
                .ok_or_else(|| fail(format!("origins[{index}].origin must be an http or https origin")))?;
        }
        Ok(Some(state))
    }
}

/// The origin of an `http` or `https` URL.
pub(crate) fn web_origin(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    matches!(url.scheme(), "http" | "https").then(|| url.origin().ascii_serialization())
}

async fn read(path: &str) -> Result<StorageState, String> {
    let mut bytes = Vec::new();
    let read =
        async { tokio::fs::File::open(path).await?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).await };
    if read.await.map_err(|error| format!("cannot be read: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("is over {} MiB", MAX_FILE_BYTES >> 20));
    }
    // This follows a byte order mark, as Notepad and PowerShell write one.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err("is not UTF-8 or UTF-16 text; save it as UTF-8".into());
    }
    decode(&serde_json::from_str(&text).map_err(|error| format!("is not valid JSON: {error}"))?)
}

fn decode(state: &Value) -> Result<StorageState, String> {
    const SHAPE: &str = "is not in Playwright's format, { cookies, origins }";
    if !state.is_object() {
        return Err(SHAPE.into());
    }
    followspot_options::decode(state, &[]).map_err(|error| format!("{SHAPE}: {error}"))
}
