//! Checks a URL, a host, and the IP addresses that a name resolves to.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::scope::{CanonicalHost, Scope, destination, is_loopback};
use crate::{DomainList, ListError};

/// Why the browser may not go somewhere. The wording names no host, so it is safe to show a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The URL has an unsupported scheme.
    #[error("only http, https and about:blank addresses can be opened")]
    Scheme,
    /// The block list covers the host, or an address that it resolves to.
    #[error("the host is in blockedDomains")]
    Blocked,
    /// There is an allow list, and it does not cover the host.
    #[error("the host is not in allowedDomains")]
    NotAllowed,
    /// The host is, or resolves to, a local address that the allow list does not name.
    #[error("the host has a {0} address, which allowedDomains does not name")]
    Local(Scope),
}

/// A list that was not accepted, with the name of its option.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{option} {problem}")]
pub struct PolicyError {
    /// `allowedDomains` or `blockedDomains`.
    pub option: &'static str,
    /// What is wrong with it.
    pub problem: ListError,
}

/// Where a browser may connect. The default refuses only link-local addresses.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    allowed: Option<DomainList>,
    blocked: Option<DomainList>,
    refuse_private: bool,
    /// Another policy, that must also allow the host.
    outer: Option<Box<Self>>,
}

impl Policy {
    /// Builds a policy from the two options. The block list wins. An empty list is an error: it is
    /// more often a setting that failed to load than intended.
    pub fn new(allowed: Option<&[String]>, blocked: Option<&[String]>) -> Result<Self, PolicyError> {
        let parse = |option, entries: Option<&[String]>| {
            let list = entries.map(|entries| {
                if entries.is_empty() { Err(ListError::Empty) } else { DomainList::parse(entries) }
            });
            list.transpose().map_err(|problem| PolicyError { option, problem })
        };
        Ok(Self {
            allowed: parse("allowedDomains", allowed)?,
            blocked: parse("blockedDomains", blocked)?,
            ..Self::default()
        })
    }

    /// Sets whether loopback and private addresses are refused too, unless the allow list names them.
    #[must_use]
    pub fn refusing_private(self, refuse_private: bool) -> Self {
        Self { refuse_private, ..self }
    }

    /// This policy with `parent`'s allow list if it has none, and with both block lists.
    #[must_use]
    pub fn inheriting(mut self, parent: &Self) -> Self {
        self.allowed = self.allowed.or_else(|| parent.allowed.clone());
        if let Some(blocked) = &parent.blocked {
            self.blocked.get_or_insert_default().extend(blocked);
        }
        self
    }

    /// This policy, [inheriting](Self::inheriting) from `outer` and admitting nothing that it refuses.
    #[must_use]
    pub fn within(self, outer: &Self) -> Self {
        Self { outer: Some(Box::new(outer.clone())), ..self.inheriting(outer) }
    }

    /// Whether the allow list names a host, rather than covering it with a range such as `0.0.0.0/0`.
    pub fn names(&self, host: &Host<impl AsRef<str>>) -> bool {
        self.allowed.as_ref().is_some_and(|list| match CanonicalHost::of(host) {
            CanonicalHost::Name(_) => list.matches_host(host),
            CanonicalHost::Address(address) => list.names_explicitly(address),
        })
    }

    /// Whether every address in a loopback or private CIDR range is admitted, with no list naming it.
    pub fn admits_local_range(&self, range: &str) -> bool {
        let Ok(range) = range.parse::<IpNet>() else { return false };
        let overlaps = |other: &IpNet| other.contains(&range) || range.contains(other);
        self.allowed.is_none()
            && !self.refuse_private
            && !self.blocked.iter().flat_map(DomainList::ranges).any(overlaps)
            && self.outer.as_ref().is_none_or(|outer| outer.admits_local_range(&range.to_string()))
    }

    /// The allow list, if there is one.
    pub fn allowed(&self) -> Option<&DomainList> {
        self.allowed.as_ref()
    }

    /// The block list, if there is one.
    pub fn blocked(&self) -> Option<&DomainList> {
        self.blocked.as_ref()
    }

    /// Whether either list was given.
    pub fn has_lists(&self) -> bool {
        self.allowed.is_some() || self.blocked.is_some()
    }

    /// Whether any address beyond the link-local ones can refuse a name that resolves to it.
    pub fn has_address_rules(&self) -> bool {
        self.refuse_private
            || self.outer.as_ref().is_some_and(|outer| outer.has_address_rules())
            || self.blocked.as_ref().is_some_and(|list| !list.ranges().is_empty())
    }

    /// Checks a URL's scheme and host, without a DNS lookup.
    pub fn check_url(&self, url: &Url) -> Result<(), Refusal> {
        match (url.scheme(), url.host()) {
            ("http" | "https", Some(host)) => self.check_host(&host),
            ("about", _) if url.path() == "blank" => Ok(()),
            _ => Err(Refusal::Scheme),
        }
    }

    /// Checks a host without a DNS lookup. A name that fails here must not be resolved.
    pub fn check_host(&self, host: &Host<impl AsRef<str>>) -> Result<(), Refusal> {
        self.outer.as_ref().map_or(Ok(()), |outer| outer.check_host(host))?;
        if self.blocked.as_ref().is_some_and(|list| list.matches_host(host)) {
            return Err(Refusal::Blocked);
        }
        if self.allowed.as_ref().is_some_and(|list| !list.matches_host(host)) {
            return Err(Refusal::NotAllowed);
        }
        match CanonicalHost::of(host) {
            CanonicalHost::Address(address) => self.check_resolved(host, address),
            CanonicalHost::Name(_) if is_loopback(host) => {
                self.check_resolved(host, IpAddr::from([127, 0, 0, 1]))
            }
            CanonicalHost::Name(_) => Ok(()),
        }
    }

    /// Checks one address of a host that has passed [`check_host`](Self::check_host).
    pub fn check_resolved(&self, host: &Host<impl AsRef<str>>, address: IpAddr) -> Result<(), Refusal> {
        self.outer.as_ref().map_or(Ok(()), |outer| outer.check_resolved(host, address))?;
        let address = address.to_canonical();
        if self.blocked.as_ref().is_some_and(|list| list.covers(address) || list.covers(destination(address)))
        {
            return Err(Refusal::Blocked);
        }
        let scope = Scope::of(address);
        let guarded = scope == Scope::LinkLocal || (self.refuse_private && scope != Scope::Public);
        // `localhost` is the one name that counts as naming its addresses, since no one else controls it.
        let named = |list: &DomainList| {
            list.names_explicitly(address)
                || (scope == Scope::Loopback && matches!(host, Host::Domain(_)) && is_loopback(host))
        };
        if guarded && !self.allowed.as_ref().is_some_and(named) {
            return Err(Refusal::Local(scope));
        }
        Ok(())
    }
}
