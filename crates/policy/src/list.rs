//! Lists of hosts, as users write them.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv6Addr};

use ipnet::IpNet;
use url::{Host, Url};

use crate::scope::{CanonicalHost, Scope};

/// The most entries in one list.
const MAX_ENTRIES: usize = 1_000_000;

const MAX_ENTRY_BYTES: usize = 2048;

/// The longest name in DNS. It counts after conversion to punycode, which can lengthen a name.
const MAX_NAME_BYTES: usize = 253;

/// Why a list was not accepted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    /// One entry is malformed. `entry` is shortened, and shown without credentials.
    #[error("entry {index} ({entry:?}) {problem}")]
    Entry { index: usize, entry: String, problem: &'static str },
    /// The list has no entries where it needs some.
    #[error("is empty; name at least one host, or leave the option out")]
    Empty,
    /// The list has too many entries.
    #[error("has more than {MAX_ENTRIES} entries")]
    TooLong,
}

/// Names, each with its subdomains, and address ranges.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DomainList {
    names: BTreeSet<String>,
    ranges: Vec<IpNet>,
}

impl DomainList {
    /// Reads hosts, IP addresses in any notation, and CIDR ranges. A scheme, credentials, a port, a
    /// path, and a leading `*.` or `.` are discarded. No entries make a list that matches nothing.
    pub fn parse(entries: &[String]) -> Result<Self, ListError> {
        if entries.len() > MAX_ENTRIES {
            return Err(ListError::TooLong);
        }
        let mut list = Self::default();
        for (index, entry) in entries.iter().enumerate() {
            list.add(entry).map_err(|problem| {
                let shown = entry.rsplit('@').next().unwrap_or_default();
                ListError::Entry { index, entry: shown.chars().take(100).collect(), problem }
            })?;
        }
        Ok(list)
    }

    /// Whether the list covers the URL's host, without a DNS lookup. A `blob:` URL counts as
    /// the origin that made it.
    pub fn matches(&self, url: &Url) -> bool {
        match url.origin() {
            url::Origin::Tuple(_, host, _) => self.matches_host(&host),
            url::Origin::Opaque(_) => false,
        }
    }

    /// Whether the list covers a host, without a DNS lookup.
    pub fn matches_host(&self, host: &Host<impl AsRef<str>>) -> bool {
        match CanonicalHost::of(host) {
            CanonicalHost::Name(name) => {
                std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1))
                    .any(|domain| self.names.contains(domain))
            }
            CanonicalHost::Address(address) => self.covers(address),
        }
    }

    /// Whether the list has no entries.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.ranges.is_empty()
    }

    /// The names, in lower-case ASCII.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The ranges; a single address is a range of one.
    pub fn ranges(&self) -> &[IpNet] {
        &self.ranges
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.names.extend(other.names.iter().cloned());
        self.ranges.extend(&other.ranges);
    }

    pub(crate) fn covers(&self, address: IpAddr) -> bool {
        self.ranges.iter().any(|range| range.contains(&address))
    }

    /// Whether an entry explicitly names this local address. `0.0.0.0/0` covers the
    /// link-local range, but does not name it.
    pub(crate) fn names_explicitly(&self, address: IpAddr) -> bool {
        let scope = Scope::of(address);
        self.ranges.iter().any(|range| {
            range.contains(&address)
                && Scope::of(range.network()) == scope
                && Scope::of(range.broadcast()) == scope
        })
    }

    fn add(&mut self, entry: &str) -> Result<(), &'static str> {
        const MALFORMED: &str = "is not a host name, an IP address or a CIDR range";
        let entry = entry.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if entry.is_empty() {
            return Err("is blank");
        }
        if entry.len() > MAX_ENTRY_BYTES {
            return Err("is too long");
        }
        if entry.contains(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\\')) {
            return Err("must be a single host; give each its own entry");
        }
        let (has_scheme, rest) = match entry.split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['/', '.']) => (true, rest),
            _ => (false, entry),
        };
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let authority = authority.strip_prefix("*.").or(authority.strip_prefix('.')).unwrap_or(authority);
        let host = match authority.parse::<Ipv6Addr>() {
            Ok(address) => Host::Ipv6(address),
            Err(_) => Url::parse(&format!("http://{authority}"))
                .ok()
                .and_then(|url| Some(url.host()?.to_owned()))
                .ok_or(MALFORMED)?,
        };
        match CanonicalHost::of(&host) {
            CanonicalHost::Name(name) if name.len() > MAX_NAME_BYTES => return Err("is too long"),
            CanonicalHost::Name(name) if name.contains('*') => {
                return Err("may have a wildcard only as a leading \"*.\"");
            }
            CanonicalHost::Name(name)
                if name.split('.').all(is_label)
                    && Host::parse(name) == Ok(Host::Domain(name.to_owned())) =>
            {
                self.names.insert(name.to_owned());
            }
            CanonicalHost::Name(_) => return Err(MALFORMED),
            CanonicalHost::Address(address)
                if path.is_empty() || (has_scheme && path.parse::<u8>().is_err()) =>
            {
                self.ranges.push(address.into());
            }
            CanonicalHost::Address(_) if has_scheme => {
                return Err("could be a URL or a range; leave out the scheme");
            }
            CanonicalHost::Address(address) => self.ranges.push(range(address, authority, path)?),
        }
        Ok(())
    }
}

fn is_label(label: &str) -> bool {
    !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

fn range(address: IpAddr, written: &str, prefix: &str) -> Result<IpNet, &'static str> {
    // The prefix of an IPv4-mapped range counts the 96 bits ahead of the IPv4 address.
    let mapped_bits = if address.is_ipv4() && written.matches(':').count() > 1 { 96 } else { 0 };
    // As an address `10.1` is 10.0.0.1, while `10.1/16` is commonly read as 10.1.0.0/16.
    if address.is_ipv4() && mapped_bits == 0 && written.split('.').count() != 4 {
        return Err("must spell out all four parts of the range's address");
    }
    let bits = prefix.parse::<u8>().ok().and_then(|bits| bits.checked_sub(mapped_bits));
    bits.and_then(|bits| IpNet::new(address, bits).ok())
        .map(|range| range.trunc())
        .ok_or("has an invalid prefix length")
}
