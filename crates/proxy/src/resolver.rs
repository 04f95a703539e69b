//! Host name resolution.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use followspot_policy::{is_loopback, is_within};
use tokio::net::lookup_host;
use url::{Host, Url};

use crate::endpoint::{ConnectionError, ConnectionError::Dns, Endpoint};

/// The system's resolver, behind rules in the syntax of Chromium's `--host-resolver-rules`. A
/// browser behind a proxy resolves nothing itself, so the flag is applied here.
#[derive(Debug, Clone, Default)]
pub struct Resolver {
    rules: Vec<(String, Action)>,
}

#[derive(Debug, Clone)]
enum Action {
    Exclude,
    NotFound,
    Map(Host, Option<u16>),
}

impl Resolver {
    /// Reads rules such as `MAP *.test 127.0.0.1:8080, MAP * ~NOTFOUND, EXCLUDE localhost`. A
    /// pattern is a name, with at most one `*`. The error is the rule that could not be read.
    pub fn parse(rules: &str) -> Result<Self, String> {
        let parse = |rule: &str| {
            let rule = rule.to_lowercase();
            let (pattern, action) = match rule.split_whitespace().collect::<Vec<_>>()[..] {
                ["exclude", pattern] => (pattern, Action::Exclude),
                ["map", pattern, "~notfound" | "^notfound"] => (pattern, Action::NotFound),
                ["map", pattern, endpoint] => {
                    let endpoint = Url::parse(&format!("map://{endpoint}")).ok()?;
                    (pattern, Action::Map(Host::parse(endpoint.host_str()?).ok()?, endpoint.port()))
                }
                _ => return None,
            };
            (pattern.matches('*').count() < 2).then(|| (pattern.to_owned(), action))
        };
        let rules = rules.split(',').map(str::trim).filter(|rule| !rule.is_empty());
        let mut rules = rules.map(|rule| parse(rule).ok_or(rule)).collect::<Result<Vec<_>, _>>()?;
        // An exclusion wins regardless of its position.
        rules.sort_by_key(|(_, action)| !matches!(action, Action::Exclude));
        Ok(Self { rules })
    }

    pub(super) async fn resolve(&self, endpoint: &Endpoint) -> Result<Vec<SocketAddr>, ConnectionError> {
        let (host, port) = match self.action(endpoint) {
            Some(Action::NotFound) => return Err(Dns),
            Some(Action::Map(host, port)) => (host, port.unwrap_or(endpoint.port)),
            Some(Action::Exclude) | None => (&endpoint.host, endpoint.port),
        };
        match host {
            Host::Ipv4(address) => Ok(vec![(*address, port).into()]),
            Host::Ipv6(address) => Ok(vec![(*address, port).into()]),
            // RFC 6761: `localhost` and `invalid` are never looked up in DNS.
            Host::Domain(_) if is_loopback(host) => {
                Ok(vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()])
            }
            Host::Domain(name) if is_within(name.trim_end_matches('.'), "invalid") => Err(Dns),
            Host::Domain(name) => Ok(lookup_host((name.as_str(), port)).await.map_err(|_| Dns)?.collect()),
        }
    }

    pub(super) fn has_rule_for_localhost(&self) -> bool {
        self.rules
            .iter()
            .any(|(pattern, action)| pattern.contains("localhost") && !matches!(action, Action::Exclude))
    }

    /// Rules apply to names only, and a bare `*` leaves `localhost` alone.
    fn action(&self, endpoint: &Endpoint) -> Option<&Action> {
        let Host::Domain(name) = &endpoint.host else { return None };
        let with_port = endpoint.to_string();
        let matches = |pattern: &str, text: &str| match pattern.split_once('*') {
            Some(("", "")) => !is_loopback(&endpoint.host),
            Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern == text,
        };
        let rule =
            self.rules.iter().find(|(pattern, _)| matches(pattern, name) || matches(pattern, &with_port));
        rule.map(|(_, action)| action)
    }
}
