//! Launch and network options.

pub(crate) mod network;
pub(crate) mod storage_state;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

use crate::Error;
use network::Network;
use storage_state::StorageState;

/// How a local browser is started.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct LaunchOptions {
    /// Whether the browser runs with no window. Defaults to `true`.
    pub headless: Option<bool>,
    /// The browser to run. Defaults to `CHROME_PATH`, else an installed Chrome, Chromium or Edge.
    pub chrome_path: Option<PathBuf>,
    /// More command-line flags. Those that would bypass the domain lists are refused.
    pub args: Option<Vec<String>>,
    /// A profile folder to use and keep. Defaults to a temporary one that is removed on close.
    pub user_data_dir: Option<PathBuf>,
    /// Picks the headless shell over a full browser, where both are installed. It starts sooner,
    /// but has no PDF viewer and no extensions.
    #[serde(skip)]
    pub prefer_shell: bool,
}

impl LaunchOptions {
    pub(crate) fn is_headless(&self) -> bool {
        self.headless.unwrap_or(true)
    }
}

/// Where a driver's pages may go, and what they take along.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct NetworkOptions {
    /// If set, the only hosts that may be reached: names (with their subdomains), IP addresses and
    /// CIDR ranges. Link-local addresses are refused unless they are named here.
    pub allowed_domains: Option<Vec<String>>,
    /// Hosts that may not be reached, in the same form. This list wins.
    pub blocked_domains: Option<Vec<String>>,
    /// Cookies and local storage to start with, in Playwright's format, or the path of such a file.
    #[ts(as = "Option<storage_state::StorageSource>")]
    pub storage_state: Option<serde_json::Value>,
    /// A proxy for all traffic. A launched browser defaults to the variables that curl reads, such as
    /// `https_proxy` and `no_proxy`.
    pub proxy: Option<ProxyOption>,
    /// The `User-Agent` header, and what scripts see.
    pub user_agent: Option<String>,
    /// A language tag such as `de-DE`, for `Accept-Language`, `navigator.language` and `Intl`.
    pub locale: Option<String>,
    /// Request headers by domain, such as `{ "api.example.com": { Authorization: "…" } }`. A
    /// domain's subdomains get them too, and no other host does, even after a redirect. They are sent
    /// over plain http only to loopback, or if the key starts with `http://`.
    #[ts(type = "Record<string, Record<string, string>>", optional)]
    pub extra_headers: Option<BTreeMap<String, BTreeMap<String, String>>>,
}

impl NetworkOptions {
    /// Validates the options without starting a browser.
    pub async fn check(&self) -> Result<(), Error> {
        self.load(&Network::default()).await.map(drop)
    }

    /// Validates the options, inheriting from `parent`, and reads the storage state.
    pub(crate) async fn load(&self, parent: &Network) -> Result<(Network, Option<StorageState>), Error> {
        Ok((Network::new(self, parent)?, StorageState::from_option(self.storage_state.as_ref()).await?))
    }
}

impl std::fmt::Debug for NetworkOptions {
    /// The proxy, the headers and the storage state hold credentials.
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("NetworkOptions").finish_non_exhaustive()
    }
}

/// A proxy's address, alone or with its settings.
#[derive(Clone, Deserialize, TS)]
#[serde(
    untagged,
    expecting = "expected an address, or { server, username?, password?, bypass?, resolvesNames? }"
)]
#[ts(export, export_to = "browser.ts")]
pub enum ProxyOption {
    /// Such as `http://name:password@host:3128`.
    Address(String),
    /// The address with its settings.
    Settings(ProxySettings),
}

/// A proxy and how it is used.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct ProxySettings {
    /// An `http://`, `https://` or `socks5://` address.
    pub server: String,
    /// The name to log in with.
    pub username: Option<String>,
    /// Its password.
    pub password: Option<String>,
    /// Hosts that are reached directly, separated by commas.
    pub bypass: Option<String>,
    /// Leaves names to the proxy, for a network whose own DNS does not know outside hosts. What a
    /// name resolves to is then not checked. Defaults to `false`.
    pub resolves_names: Option<bool>,
}
