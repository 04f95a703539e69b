//! Values that the model may use or type, but must never be shown.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use followspot_policy::DomainList;
use followspot_redact::Literals;
use parking_lot::Mutex;
use serde::Deserialize;
use url::Url;

use crate::error::{Error, Result};

/// A page could otherwise grow the list without end. The fields themselves stay private past it.
const MAX_LEARNED: usize = 1000;
const MAX_LEARNED_BYTES: usize = 1000;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    value: String,
    domains: Vec<String>,
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Secret").field("domains", &self.domains).finish_non_exhaustive()
    }
}

#[derive(Default)]
pub struct Secrets {
    named: BTreeMap<String, (String, DomainList)>,
    /// Every value to redact, and the same ready for use.
    known: Mutex<(HashSet<String>, Arc<Literals>)>,
}

/// Why a `{{name}}` was not filled in.
#[derive(Debug)]
pub enum SecretError {
    /// With the secret's name.
    WrongSite(String),
    /// With the names of all the secrets.
    Unknown(String),
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
}

impl Secrets {
    pub fn new(given: Option<&BTreeMap<String, Secret>>) -> Result<Self> {
        let mut secrets = Self::default();
        for (name, Secret { value, domains }) in given.into_iter().flatten() {
            let option = |part: &str| format!("secrets.{name}{part}");
            if !is_name(name) {
                return Err(Error::option(
                    &option(""),
                    "must be named with letters, digits, _, - and . only",
                ));
            }
            if value.is_empty() {
                return Err(Error::option(&option(".value"), "is empty"));
            }
            let domains =
                DomainList::parse(domains).map_err(|problem| Error::option(&option(".domains"), problem))?;
            if domains.is_empty() {
                return Err(Error::option(&option(".domains"), "must name at least one host"));
            }
            secrets.add(value, &format!("{{{{{name}}}}}"));
            secrets.named.insert(name.clone(), (value.clone(), domains));
        }
        Ok(secrets)
    }

    fn add(&self, value: &str, replacement: &str) {
        let (values, literals) = &mut *self.known.lock();
        if values.len() < MAX_LEARNED + self.named.len() && !values.contains(value) {
            values.insert(value.to_owned());
            Arc::make_mut(literals).add(value, replacement);
        }
    }

    /// Redacts what a private field holds from now on, wherever the page repeats it.
    pub fn learn(&self, value: &str) {
        if value.len() <= MAX_LEARNED_BYTES {
            self.add(value, "(private)");
        }
    }

    /// Secrets that redact all that these do, and can be typed nowhere.
    #[must_use]
    pub fn redact_only(&self) -> Self {
        Self { known: Mutex::new((HashSet::new(), self.literals())), ..Self::default() }
    }

    pub fn literals(&self) -> Arc<Literals> {
        self.known.lock().1.clone()
    }

    pub fn redact(&self, text: &str) -> String {
        self.literals().redact(text).into_owned()
    }

    /// The values of the `secrets` option.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.named.values().map(|(value, _)| value.as_str())
    }

    /// `text` with each `{{name}}` filled in for a frame at `url`, if it names any secret.
    pub fn fill(&self, text: &str, url: &str) -> std::result::Result<Option<String>, SecretError> {
        let url = Url::parse(url).ok();
        let mut parts = text.split("{{");
        let mut filled = parts.next().unwrap_or_default().to_owned();
        let mut any = false;
        for part in parts {
            let (name, rest) = part.split_once("}}").unwrap_or(("", part));
            match self.named.get(name.trim()) {
                Some((value, domains)) if url.as_ref().is_some_and(|url| domains.matches(url)) => {
                    filled.extend([value, rest]);
                    any = true;
                }
                Some(_) => return Err(SecretError::WrongSite(name.trim().to_owned())),
                // A lone placeholder is a misspelt secret; amid other text it may be a template.
                None if !self.named.is_empty() && is_name(name) && text.len() == name.len() + 4 => {
                    return Err(SecretError::Unknown(
                        self.named.keys().cloned().collect::<Vec<_>>().join(", "),
                    ));
                }
                None => filled.extend(["{{", part]),
            }
        }
        Ok(any.then_some(filled))
    }
}
