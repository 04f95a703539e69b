//! Classifies IP addresses and host names by network scope.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

/// The kind of network that an address belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// This machine.
    Loopback,
    /// A private network, or any other range that the internet does not route.
    Private,
    /// The local link, where clouds serve an instance's credentials.
    LinkLocal,
    /// The internet.
    Public,
}

impl Scope {
    /// The scope of the address that a connection to `address` really reaches.
    pub fn of(address: IpAddr) -> Self {
        match destination(address) {
            IpAddr::V4(address) => match address.octets() {
                [0 | 127, ..] => Self::Loopback,
                [169, 254, ..] => Self::LinkLocal,
                [10 | 224..=255, ..]
                | [100, 64..=127, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..] => Self::Private,
                _ => Self::Public,
            },
            IpAddr::V6(address) => match address.segments() {
                _ if address.is_loopback() => Self::Loopback,
                [0xfe80..=0xfebf, ..] => Self::LinkLocal,
                [0 | 0xfc00..=0xffff, ..] | [0x64, 0xff9b, 1, ..] => Self::Private,
                _ => Self::Public,
            },
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Loopback => "loopback",
            Self::Private => "private",
            Self::LinkLocal => "link-local",
            Self::Public => "public",
        })
    }
}

/// Where a connection ends up: the unspecified address reaches this machine, and the IPv4-mapped,
/// NAT64 and 6to4 forms reach the IPv4 address inside them.
pub(crate) fn destination(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into()
            }
            _ => address.into(),
        },
        address @ IpAddr::V4(_) => address,
    }
}

/// A name without its trailing dots, or an IP address in canonical form.
#[derive(Clone, Copy)]
pub(crate) enum CanonicalHost<'a> {
    Name(&'a str),
    Address(IpAddr),
}

impl<'a> CanonicalHost<'a> {
    pub fn of(host: &'a Host<impl AsRef<str>>) -> Self {
        match host {
            Host::Domain(name) => Self::Name(name.as_ref().trim_end_matches('.')),
            Host::Ipv4(address) => Self::Address((*address).into()),
            Host::Ipv6(address) => Self::Address(address.to_canonical()),
        }
    }
}

/// Whether `name` is `domain` or one of its subdomains.
pub fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a host is `localhost`, a subdomain of it, or a loopback IP address.
pub fn is_loopback(host: &Host<impl AsRef<str>>) -> bool {
    match CanonicalHost::of(host) {
        CanonicalHost::Name(name) => is_within(name, "localhost"),
        CanonicalHost::Address(address) => Scope::of(address) == Scope::Loopback,
    }
}
