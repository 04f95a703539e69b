//! What a model asked for and what the application allows, checked before any browser starts.

use std::time::Duration;

use followspot_browser::{Error, Result};
use followspot_extract::Format;
use followspot_policy::{AddressError, Policy, is_loopback, parse_address};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;
use url::{Host, Url};

use crate::error::FetchError;

const MAX_SELECTOR_BYTES: usize = 10_000;

/// What the application decides about a fetch.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(export, export_to = "fetch.ts", optional_fields)]
pub struct FetchSettings {
    /// If set, the only hosts that may be reached: names (with their subdomains), IP addresses and
    /// CIDR ranges. A loopback, private or link-local address is refused unless it is named here.
    pub allowed_domains: Option<Vec<String>>,
    /// Hosts that may not be reached, in the same form. This list wins.
    pub blocked_domains: Option<Vec<String>>,
    /// Admits loopback and private addresses, but not link-local ones. Defaults to `false`.
    pub allow_private_network: Option<bool>,
    /// The time for loading and reading the page, from when the fetch gets its turn. Defaults to 30,000.
    pub timeout_ms: Option<u32>,
    /// The longest `content`. Defaults to 100,000; `Infinity` cuts nothing.
    pub max_chars: Option<f64>,
    /// Defaults to `text`. Markdown keeps headings, lists, tables, code and links.
    pub format: Option<Format>,
}

impl FetchSettings {
    pub fn parse(json: &str) -> Result<Self> {
        let value = serde_json::from_str(json)
            .map_err(|_| Error::option("The options", "must be well-formed text"))?;
        let settings: Self =
            followspot_options::decode(&value, &["signal", "driver", "ai"]).map_err(Error::Option)?;
        settings.policy()?;
        match (settings.timeout().is_zero(), settings.max_chars()) {
            (true, _) => Err(Error::option("timeoutMs", "must be at least 1")),
            (_, 0) => Err(Error::option("maxChars", "must be at least 1")),
            _ => Ok(settings),
        }
    }

    pub(crate) fn policy(&self) -> Result<Policy> {
        let policy = Policy::new(self.allowed_domains.as_deref(), self.blocked_domains.as_deref());
        let policy = policy.map_err(|error| Error::option(error.option, error.problem))?;
        Ok(policy.refusing_private(self.allow_private_network != Some(true)))
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.unwrap_or(30_000).into())
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
    pub(crate) fn max_chars(&self) -> usize {
        self.max_chars.unwrap_or(100_000.0) as usize
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Mode {
    Main,
    Selector(String),
    Everything,
}

/// One fetch.
#[derive(Debug, Clone)]
pub struct FetchRequest {
    /// The URL as it was given.
    pub(crate) raw_url: String,
    pub(crate) url: Url,
    pub(crate) mode: Mode,
    pub(crate) settings: FetchSettings,
}

impl FetchRequest {
    /// Both arguments are JSON. Anything else that a model puts in `params` is ignored, and a null
    /// or an empty selector, which it sends for "none", is none.
    pub fn parse(params: &str, settings: &str) -> std::result::Result<Self, FetchError> {
        let params: Value = serde_json::from_str(params).unwrap_or_default();
        let raw_url = params["url"].as_str().ok_or_else(|| FetchError::Url("url must be a string".into()))?;
        let url = parse_web_url(raw_url).map_err(|problem| FetchError::Url(problem.to_string()))?;
        let wrong = |problem: &str| Err(FetchError::Extraction(problem.to_owned()));
        let mode = match (&params["selector"], &params["extractText"]) {
            (Value::String(selector), _) if selector.len() > MAX_SELECTOR_BYTES => {
                return wrong("the selector is too long");
            }
            (Value::String(selector), _) if !selector.trim().is_empty() => Mode::Selector(selector.clone()),
            (Value::String(_) | Value::Null, Value::Bool(false)) => Mode::Everything,
            (Value::String(_) | Value::Null, Value::Bool(true) | Value::Null) => Mode::Main,
            (Value::String(_) | Value::Null, _) => return wrong("extractText must be true or false"),
            _ => return wrong("selector must be a string"),
        };
        Ok(Self { raw_url: raw_url.to_owned(), url, mode, settings: FetchSettings::parse(settings)? })
    }

    pub(crate) fn selector(&self) -> Option<String> {
        if let Mode::Selector(selector) = &self.mode { Some(selector.clone()) } else { None }
    }
}

/// Reads `example.com/a` as a URL, but not a bare word.
fn parse_web_url(text: &str) -> std::result::Result<Url, AddressError> {
    let url = parse_address(text)?;
    let spelled_out = Url::parse(text.trim()).is_ok_and(|given| given.scheme() == url.scheme());
    match url.host() {
        None => Err(AddressError::Scheme),
        Some(_) if spelled_out => Ok(url),
        Some(host @ Host::Domain(name)) if name.contains('.') || is_loopback(&host) => Ok(url),
        // Not `123`, which a URL parser takes for 0.0.0.123.
        Some(host @ (Host::Ipv4(_) | Host::Ipv6(_))) if text.trim().starts_with(&host.to_string()) => Ok(url),
        Some(_) => Err(AddressError::Malformed),
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[test]
    fn a_bare_word_is_no_url() {
        for text in [
            "",
            "not a url",
            "not-a-url",
            "123",
            "http//a.test",
            "/path",
            "about:blank",
            "file:///a",
            "http://",
        ] {
            assert!(parse_web_url(text).is_err(), "{text}");
        }
        for text in
            ["a.test/b", "localhost:3000", "http://intranet/", " https://a.test ", "127.0.0.1:80", "[::1]"]
        {
            assert!(parse_web_url(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn local_addresses_are_refused_unless_named_or_admitted() {
        const PRIVATE: &str = r#"{"allowPrivateNetwork":true}"#;
        let cases = [
            ("{}", "93.184.216.34", true),
            ("{}", "127.0.0.1", false),
            ("{}", "::1", false),
            ("{}", "10.1.2.3", false),
            ("{}", "fd00::1", false),
            ("{}", "169.254.169.254", false),
            (PRIVATE, "127.0.0.1", true),
            (PRIVATE, "192.168.0.1", true),
            (PRIVATE, "169.254.169.254", false),
            (PRIVATE, "fe80::1", false),
            (r#"{"allowedDomains":["a.test"]}"#, "10.1.2.3", false),
            (r#"{"allowedDomains":["a.test","10.1.2.3"]}"#, "10.1.2.3", true),
            (r#"{"allowedDomains":["a.test","169.254.169.254"]}"#, "169.254.169.254", true),
        ];
        for (settings, address, admitted) in cases {
            let policy = FetchSettings::parse(settings).unwrap().policy().unwrap();
            let address: IpAddr = address.parse().unwrap();
            let literal = match address {
                IpAddr::V4(address) => Host::<&str>::Ipv4(address),
                IpAddr::V6(address) => Host::Ipv6(address),
            };
            assert_eq!(policy.check_host(&literal).is_ok(), admitted, "{settings} {address}");
            assert_eq!(
                policy.check_resolved(&Host::Domain("a.test"), address).is_ok(),
                admitted,
                "{settings} {address}"
            );
        }
    }
}
