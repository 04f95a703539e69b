//! The organisation's policy. Each source can only tighten it, and whatever is not understood stops the
//! recording: a mistyped restriction must not be ignored.

use std::io::ErrorKind;
use std::path::Path;

use fancy_regex::Regex;
use followspot_policy::DomainList;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;
use ts_rs::TS;
use url::Url;

use crate::{CaptureLevel, Environment, Error, patterns};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The restrictions of one source, in the keys of Steplight's policy file.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a JSON object")]
#[ts(export, export_to = "recorder.ts", optional_fields, rename = "PolicyRules")]
pub struct Rules {
    #[serde(rename = "$schema", skip_serializing)]
    #[ts(skip)]
    schema: Option<String>,
    max_capture_level: Option<CaptureLevel>,
    force_redaction_patterns: Option<Vec<String>>,
    site_allowlist: Option<Vec<String>>,
    site_denylist: Option<Vec<String>>,
    retention_days: Option<f64>,
    require_encryption: Option<bool>,
    /// This and the two after it bind Steplight's CLI and extension, not a recorder.
    disable_export: Option<bool>,
    disable_cli_connection: Option<bool>,
    disable_deep_capture: Option<bool>,
}

/// One source of policy, and what it asks for.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export, export_to = "recorder.ts")]
pub struct PolicySource {
    /// A file's path, or `the environment`.
    source: String,
    rules: Rules,
}

/// The policy that a recording started now would be under.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(export, export_to = "recorder.ts", optional_fields)]
pub struct PolicyReport {
    /// All of them apply.
    sources: Vec<PolicySource>,
    /// Why nothing would be recorded.
    refusal: Option<String>,
}

/// Reads the policy without starting a run.
pub fn policy_in_force(environment: &Environment) -> PolicyReport {
    let mut sources = Vec::new();
    let check = read_sources(environment).and_then(|read| {
        sources = read;
        let has_key = crate::crypto::KeySource::pick(None, None, environment)?.is_some();
        Policy::merge(&sources)?.check_encryption(false, has_key)
    });
    PolicyReport { sources, refusal: check.err().map(|error| error.to_string()) }
}

/// Which sites may be recorded.
#[derive(Default)]
pub(crate) struct Sites {
    /// A site must be on every one.
    allowed: Vec<DomainList>,
    denied: Vec<DomainList>,
}

impl Sites {
    pub(crate) fn is_open(&self) -> bool {
        self.allowed.is_empty() && self.denied.is_empty()
    }

    pub(crate) fn denies(&self, url: &str) -> bool {
        !self.denied.is_empty()
            && Url::parse(url).is_ok_and(|url| self.denied.iter().any(|list| list.matches(&url)))
    }

    /// A URL with no host, such as `about:blank`, is judged by the frames around it.
    pub(crate) fn permits(&self, url: &str) -> bool {
        let listed =
            |url: Url| !url.origin().is_tuple() || self.allowed.iter().all(|list| list.matches(&url));
        !self.denies(url) && (self.allowed.is_empty() || Url::parse(url).map_or(true, listed))
    }
}

/// All sources, merged.
#[derive(Default)]
pub(crate) struct Policy {
    pub(crate) max_level: Option<CaptureLevel>,
    pub(crate) patterns: Vec<Regex>,
    pub(crate) sites: Sites,
    pub(crate) retention_days: Option<f64>,
    require_encryption: bool,
}

impl Policy {
    pub(crate) fn load(environment: &Environment) -> Result<Self, Error> {
        Self::merge(&read_sources(environment)?)
    }

    pub(crate) fn check_encryption(&self, asked: bool, has_key: bool) -> Result<(), Error> {
        if has_key || !(asked || self.require_encryption) {
            return Ok(());
        }
        Err(Error::Policy(format!(
            "{} requires encryption, and there is no key: give encryptionKey or passphrase, or set \
             STEPLIGHT_ENCRYPTION_KEY or STEPLIGHT_PASSPHRASE",
            if asked { "encrypt: true" } else { "the policy" }
        )))
    }

    fn merge(sources: &[PolicySource]) -> Result<Self, Error> {
        let mut policy = Self::default();
        for PolicySource { source, rules } in sources {
            policy
                .tighten(rules)
                .map_err(|problem| Error::Policy(format!("the policy in {source}: {problem}")))?;
        }
        // Whatever all the lists cover, the narrowest entry that covers it is on all of them too.
        let Sites { allowed, .. } = &policy.sites;
        let on_all = |host: url::Host<String>| allowed.iter().all(|list| list.matches_host(&host));
        let overlap = allowed.iter().any(|list| {
            let addresses = list.ranges().iter().map(|range| match range.network() {
                std::net::IpAddr::V4(address) => url::Host::Ipv4(address),
                std::net::IpAddr::V6(address) => url::Host::Ipv6(address),
            });
            list.names().map(|name| url::Host::Domain(name.to_owned())).chain(addresses).any(on_all)
        });
        if allowed.len() > 1 && !overlap {
            return Err(Error::Policy(
                "the policies' siteAllowlist values have no site in common".to_owned(),
            ));
        }
        Ok(policy)
    }

    fn tighten(&mut self, rules: &Rules) -> Result<(), String> {
        self.max_level = self.max_level.into_iter().chain(rules.max_capture_level).min();
        self.require_encryption |= rules.require_encryption == Some(true);
        if let Some(days) = rules.retention_days {
            if !(1.0..=3650.0).contains(&days) {
                return Err("retentionDays must be from 1 to 3650".to_owned());
            }
            self.retention_days = Some(self.retention_days.map_or(days, |least| least.min(days)));
        }
        for (index, pattern) in rules.force_redaction_patterns.iter().flatten().enumerate() {
            let compiled = patterns::compile(pattern);
            self.patterns
                .push(compiled.map_err(|problem| format!("forceRedactionPatterns[{index}] {problem}"))?);
        }
        for (key, entries, lists) in [
            ("siteAllowlist", &rules.site_allowlist, &mut self.sites.allowed),
            ("siteDenylist", &rules.site_denylist, &mut self.sites.denied),
        ] {
            if let Some(entries) = entries.as_ref().filter(|entries| !entries.is_empty()) {
                lists.push(DomainList::parse(entries).map_err(|problem| format!("{key} {problem}"))?);
            }
        }
        Ok(())
    }
}

fn read_sources(environment: &Environment) -> Result<Vec<PolicySource>, Error> {
    let by_default = environment.cwd.join("steplight.config.json");
    let named = |variable| environment.get(variable).map(|path| environment.cwd.join(path));
    // A broken link, or a file that cannot be looked at, is still a policy that someone meant.
    let is_there =
        |path: &Path| !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let config = named("CONFIG").or_else(|| is_there(&by_default).then_some(by_default));
    let files = named("POLICY_FILE")
        .into_iter()
        .chain(config)
        .map(|path| (path.display().to_string(), from_file(&path)));
    let variables = Some(from_variables(environment)).filter(|rules| *rules != Ok(Rules::default()));
    files
        .chain(variables.map(|rules| ("the environment".to_owned(), rules)))
        .map(|(source, rules)| match rules {
            Ok(rules) => Ok(PolicySource { source, rules }),
            Err(problem) => Err(Error::Policy(format!("the policy in {source} cannot be read: {problem}"))),
        })
        .collect()
}

fn from_file(path: &Path) -> Result<Rules, String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err("it is larger than 1 MiB".to_owned());
    }
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => "it is not UTF-8; save it in that encoding".to_owned(),
        _ => error.to_string(),
    })?;
    let text = text.trim_start_matches('\u{feff}');
    // serde would read an array as the keys in order.
    if !text.trim_start().starts_with('{') {
        return Err("it must be one JSON object in UTF-8, with no comment or other text before it".to_owned());
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let rules = serde_path_to_error::deserialize(&mut json).map_err(|error| error.to_string())?;
    json.end().map_err(|error| error.to_string())?;
    Ok(rules)
}

fn from_variables(environment: &Environment) -> Result<Rules, String> {
    type Reader = fn(&str) -> Value;
    let lines: Reader = |text| text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let list: Reader = |text| text.split(',').flat_map(str::split_whitespace).collect();
    let number: Reader =
        |text| text.parse::<f64>().ok().filter(|n| n.is_finite()).map_or_else(|| text.into(), Value::from);
    let switch: Reader = |text| match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => true.into(),
        "0" | "false" | "no" | "off" => false.into(),
        _ => text.into(),
    };
    let variables: [(&str, &str, Reader); 9] = [
        ("MAX_CAPTURE_LEVEL", "maxCaptureLevel", |text| text.to_lowercase().into()),
        ("FORCE_REDACTION_PATTERNS", "forceRedactionPatterns", lines),
        ("SITE_ALLOWLIST", "siteAllowlist", list),
        ("SITE_DENYLIST", "siteDenylist", list),
        ("RETENTION_DAYS", "retentionDays", number),
        ("REQUIRE_ENCRYPTION", "requireEncryption", switch),
        ("DISABLE_EXPORT", "disableExport", switch),
        ("DISABLE_CLI_CONNECTION", "disableCliConnection", switch),
        ("DISABLE_DEEP_CAPTURE", "disableDeepCapture", switch),
    ];
    let set = variables
        .iter()
        .filter_map(|(name, key, read)| Some(((*key).to_owned(), read(environment.get(name)?.trim()))));
    serde_path_to_error::deserialize(Value::Object(set.collect::<Map<_, _>>())).map_err(|error| {
        let key = error.path().to_string();
        let name = variables.iter().find(|variable| variable.1 == key).map_or("", |variable| variable.0);
        format!("STEPLIGHT_{name}: {}", error.inner())
    })
}
