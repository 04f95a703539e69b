//! The options of a driver, apart from those that pick its browser and its network.

mod files;

use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) use files::whole_bytes;
pub use files::{DownloadSettings, UploadSettings};
use followspot_chromium::{LaunchOptions, NetworkOptions, ProxySettings};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use ts_rs::TS;

use crate::error::{Error, Result};
use crate::hooks::{Callback, LogLevel};
use crate::secrets::Secret;

const MIN_READ_CHARS: usize = 500;
const MAX_VIEWPORT: u32 = 8192;

/// How a driver reads and acts.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct DriverSettings {
    /// The size of every tab, in CSS pixels. Defaults to 1280 by 720.
    pub viewport: Option<Viewport>,
    /// Values that the model types as `{{name}}` and never sees.
    #[ts(type = "Record<string, { value: string; domains: string[] }>", optional)]
    pub secrets: Option<BTreeMap<String, Secret>>,
    #[ts(skip)]
    pub dialogs: Option<Dialogs>,
    /// The most characters in one read, at least 500. Defaults to 20,000; `Infinity` reads the whole page.
    pub max_read_chars: Option<f64>,
    /// CSS selectors of elements to paint over in captures and leave out of reads, in every frame and shadow root.
    pub mask_selectors: Option<Vec<String>>,
    #[ts(skip)]
    pub privacy: Option<PrivacySettings>,
    #[ts(skip)]
    pub screenshot: Option<ImageSettings>,
    #[ts(skip)]
    pub uploads: Option<UploadSettings>,
    #[ts(skip)]
    pub downloads: Option<DownloadSettings>,
    #[ts(skip)]
    pub logging: Option<LogSettings>,
    /// Deadlines, in milliseconds.
    pub timeouts: Option<Timeouts>,
    /// Whether the browser is a Browserbase session, whose downloads come back through its API.
    #[serde(skip)]
    pub browserbase: bool,
}

/// A size in CSS pixels.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(export, export_to = "browser.ts")]
pub struct Viewport {
    /// From 1 to 8,192.
    pub width: u32,
    /// From 1 to 8,192.
    pub height: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialogs {
    #[default]
    Dismiss,
    Accept,
    /// The application's callback decides.
    #[serde(rename = "a function")]
    Ask,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LogSettings {
    pub level: Option<LogLevel>,
    pub on_log: Option<Callback>,
    pub redact: Option<Callback>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PrivacySettings {
    pub hide_values: Option<Callback>,
}

/// How captures are encoded and handed to the model.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct ImageSettings {
    /// Defaults to `png`.
    pub format: Option<ImageFormat>,
    /// From 0 to 100, for `jpeg` and `webp`.
    pub quality: Option<u8>,
    /// The `detail` that the model is asked to see a screenshot in. Defaults to `original`.
    pub detail: Option<ImageDetail>,
    /// The same for `zoom`.
    pub zoom_detail: Option<ImageDetail>,
    /// Marks each image as a breakpoint of the prompt cache. Defaults to `false`.
    pub cache_breakpoint: Option<bool>,
    #[ts(skip)]
    pub upload: Option<Callback>,
    #[ts(skip)]
    pub release: Option<Callback>,
}

/// An image encoding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "browser.ts")]
pub enum ImageFormat {
    #[default]
    Png,
    Jpeg,
    Webp,
}

/// How closely the model looks at an image.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "browser.ts")]
pub enum ImageDetail {
    Auto,
    Low,
    High,
    Original,
}

/// Deadlines, in milliseconds.
#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "browser.ts", optional_fields)]
pub struct Timeouts {
    /// For any call but a navigation. Defaults to 30,000.
    pub action: Option<u32>,
    /// For `navigate` and `new_tab`. Defaults to 30,000.
    pub navigation: Option<u32>,
    /// How long a page that has started to arrive may go on parsing before it is returned as it stands. Defaults to 3,000.
    pub loading: Option<u32>,
    /// How long a control gets to become enabled, visible and uncovered. Defaults to 1,000.
    pub usable: Option<u32>,
    /// How long `download_file` waits for a transfer that is under way. Defaults to 30,000.
    pub download_wait: Option<u32>,
}

fn millis(given: Option<u32>, default: u32) -> Duration {
    Duration::from_millis(given.unwrap_or(default).into())
}

impl Timeouts {
    pub fn action(self) -> Duration {
        millis(self.action, 30_000)
    }

    pub fn navigation(self) -> Duration {
        millis(self.navigation, 30_000)
    }

    pub fn loading(self) -> Duration {
        millis(self.loading, 3000)
    }

    pub fn usable(self) -> Duration {
        millis(self.usable, 1000)
    }

    pub fn download_wait(self) -> Duration {
        millis(self.download_wait, 30_000)
    }
}

impl DriverSettings {
    pub fn viewport(&self) -> Viewport {
        self.viewport.unwrap_or(Viewport { width: 1280, height: 720 })
    }

    pub fn timeouts(&self) -> Timeouts {
        self.timeouts.unwrap_or_default()
    }

    pub fn masks(&self) -> &[String] {
        self.mask_selectors.as_deref().unwrap_or_default()
    }

    /// `usize::MAX` when reads are not bounded.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
    pub fn max_read_chars(&self) -> usize {
        self.max_read_chars.unwrap_or(20_000.0) as usize
    }

    fn check(&self) -> Result<()> {
        let Viewport { width, height } = self.viewport();
        if ![width, height].iter().all(|side| (1..=MAX_VIEWPORT).contains(side)) {
            return Err(Error::option(
                "viewport",
                format_args!("must be from 1 to {MAX_VIEWPORT} pixels each way"),
            ));
        }
        if self.max_read_chars() < MIN_READ_CHARS {
            return Err(Error::option(
                "maxReadChars",
                format_args!("must be at least {MIN_READ_CHARS}, or Infinity"),
            ));
        }
        let Timeouts { action, navigation, download_wait, .. } = self.timeouts();
        for (name, given) in [("action", action), ("navigation", navigation), ("downloadWait", download_wait)]
        {
            if given == Some(0) {
                return Err(Error::option(&format!("timeouts.{name}"), "must be at least 1"));
            }
        }
        if let Some(at) = self.masks().iter().position(|selector| selector.trim().is_empty()) {
            return Err(Error::option(&format!("maskSelectors[{at}]"), "is empty"));
        }
        self.uploads.iter().try_for_each(UploadSettings::check)?;
        self.downloads.iter().try_for_each(DownloadSettings::check)?;
        match self.screenshot.as_ref().map(|image| (image.format.unwrap_or_default(), image.quality)) {
            Some((ImageFormat::Png, Some(_))) => {
                Err(Error::option("screenshot.quality", "needs the format jpeg or webp"))
            }
            Some((_, Some(101..))) => Err(Error::option("screenshot.quality", "must be from 0 to 100")),
            _ => Ok(()),
        }
    }
}

/// All the options of one driver.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub launch: LaunchOptions,
    pub network: NetworkOptions,
    pub settings: DriverSettings,
}

fn decode<T: DeserializeOwned>(value: &Value, siblings: &[&str]) -> Result<T> {
    followspot_options::decode(value, siblings).map_err(Error::Option)
}

impl Options {
    /// Reads the one object that users give. Launch settings are taken only if `launching`.
    pub fn parse(json: &str, launching: bool) -> Result<Self> {
        const LAUNCH: [&str; 4] = ["headless", "chromePath", "args", "userDataDir"];
        const NETWORK: [&str; 7] = [
            "allowedDomains",
            "blockedDomains",
            "storageState",
            "proxy",
            "userAgent",
            "locale",
            "extraHeaders",
        ];
        const BROWSERBASE: [&str; 6] =
            ["apiKey", "baseURL", "projectId", "session", "keepAlive", "sessionId"];
        /// The `proxy` option is an untagged enum, whose errors name no field.
        #[derive(Deserialize)]
        struct Proxy {
            #[serde(rename = "proxy")]
            _settings: ProxySettings,
        }

        let mut all: Map<String, Value> = serde_json::from_str(json)
            .map_err(|_| Error::option("The options", "must be an object of well-formed text"))?;
        if let Some(name) = LAUNCH.iter().find(|name| !launching && all.contains_key(**name)) {
            return Err(Error::option(name, "is an option of launch only"));
        }
        let browserbase = all.remove("$browserbase").is_some();
        let mut siblings = [&NETWORK[..], &["tracer"]].concat();
        siblings.extend(LAUNCH.iter().filter(|_| launching));
        siblings.extend(BROWSERBASE.iter().filter(|name| browserbase && !all.contains_key(**name)));
        if let Some(proxy) = all.get("proxy").filter(|proxy| proxy.is_object()) {
            decode::<Proxy>(&json!({ "proxy": proxy }), &[])?;
        }
        let mut take = |names: &[&str]| {
            names.iter().filter_map(|name| all.remove_entry(*name)).collect::<Map<_, _>>().into()
        };
        let options = Self {
            launch: decode(&take(&LAUNCH), &[])?,
            network: decode(&take(&NETWORK), &[])?,
            settings: DriverSettings { browserbase, ..decode(&all.into(), &siblings)? },
        };
        options.settings.check()?;
        Ok(options)
    }
}
