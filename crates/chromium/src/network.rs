//! Network options once they have been checked, and what an isolated seat inherits.

use std::collections::BTreeMap;
use std::sync::Arc;

use followspot_policy::{DomainList, Policy, is_loopback};
use url::Url;

use super::Error;
use super::options::{NetworkOptions, ProxyOption, ProxySettings};
use followspot_proxy::{Proxies, Proxy, Route};

/// The browser sets these itself, and fails a request that brings its own.
const RESERVED_HEADERS: &[&str] = &[
    "connection",
    "content-length",
    "cookie",
    "cookie2",
    "host",
    "keep-alive",
    "set-cookie",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

#[derive(Clone)]
pub(super) struct DomainHeaders {
    pub domain: DomainList,
    /// The key starts with `http://`, so the headers may be sent unencrypted.
    allows_http: bool,
    headers: BTreeMap<String, String>,
}

pub(super) struct Network {
    pub route: Arc<Route>,
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    /// From the widest domain to the narrowest.
    pub headers: Vec<DomainHeaders>,
    /// Whether the sink is to answer `Fetch.requestPaused` for each document's response.
    pub pauses_responses: bool,
}

impl Network {
    /// Checks the options. What they leave out comes from `parent`, so that an isolated seat does not
    /// slip past the proxy or the lists by accident; headers are credentials, and stay behind.
    /// `fallback_proxies` serve where neither has a proxy.
    pub fn new(
        options: &NetworkOptions,
        parent: Option<&Self>,
        fallback_proxies: Proxies,
    ) -> Result<Self, Error> {
        let inherited = parent.map(|parent| &*parent.route);
        let own = Policy::new(options.allowed_domains.as_deref(), options.blocked_domains.as_deref())
            .map_err(|error| Error::option(error.option, error.problem))?;
        let policy = match inherited {
            Some(route) => own.inheriting(&route.policy),
            None => own,
        };
        let policy = policy.refusing_private(options.refuse_private);

        let proxy = options.proxy.as_ref().map(proxy).transpose()?;
        let proxies =
            proxy.map(Proxies::all).or_else(|| Some(inherited?.proxies.clone())).unwrap_or(fallback_proxies);
        check_proxy(&policy, &proxies)?;
        let resolver =
            options.resolver.clone().or_else(|| Some(inherited?.resolver.clone())).unwrap_or_default();

        if options.user_agent.as_ref().is_some_and(|text| text.is_empty() || !is_header_value(text)) {
            return Err(Error::option("userAgent", "must be one line of text"));
        }
        if options.locale.as_ref().is_some_and(|tag| !is_language_tag(tag)) {
            return Err(Error::option("locale", "must be a language tag such as en-US"));
        }
        Ok(Self {
            route: Arc::new(Route::new(policy, resolver, proxies)),
            user_agent: options.user_agent.clone().or_else(|| parent?.user_agent.clone()),
            locale: options.locale.clone().or_else(|| parent?.locale.clone()),
            headers: headers(options)?,
            pauses_responses: false,
        })
    }

    /// The same way to the network, headers included, under `policy` as well as this one's own.
    pub fn for_visitor(&self, policy: Policy) -> Result<Self, Error> {
        let Route { policy: own, resolver, proxies, .. } = &*self.route;
        let policy = policy.within(own);
        check_proxy(&policy, proxies)?;
        Ok(Self {
            route: Arc::new(Route::new(policy, resolver.clone(), proxies.clone())),
            user_agent: self.user_agent.clone(),
            locale: self.locale.clone(),
            headers: self.headers.clone(),
            pauses_responses: true,
        })
    }

    /// The extra headers for a URL. Where two domains give the same one, the later is meant to win.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&String, &String)> {
        let is_confidential = url.scheme() == "https" || url.host().is_some_and(|host| is_loopback(&host));
        let applies =
            move |entry: &&DomainHeaders| entry.domain.matches(url) && (is_confidential || entry.allows_http);
        self.headers.iter().filter(applies).flat_map(|entry| &entry.headers)
    }

    /// The locale as `Accept-Language` lists it: `de-DE,de`.
    pub fn languages(&self) -> Option<String> {
        let locale = self.locale.as_ref()?;
        Some(
            locale
                .split_once('-')
                .map_or_else(|| locale.clone(), |(language, _)| format!("{locale},{language}")),
        )
    }
}

fn check_proxy(policy: &Policy, proxies: &Proxies) -> Result<(), Error> {
    if policy.has_address_rules() && proxies.iter().any(|proxy| proxy.resolves_names) {
        return Err(Error::option(
            "proxy.resolvesNames",
            "cannot be used where addresses are blocked, since they would go unchecked",
        ));
    }
    Ok(())
}

fn proxy(option: &ProxyOption) -> Result<Proxy, Error> {
    let settings = match option {
        ProxyOption::Address(server) => &ProxySettings { server: server.clone(), ..ProxySettings::default() },
        ProxyOption::Settings(settings) => settings,
    };
    let mut proxy = Proxy::parse(&settings.server).map_err(|problem| Error::option("proxy", problem))?;
    match (&settings.username, &settings.password) {
        (Some(name), password) => proxy.set_login(name, password.as_deref().unwrap_or_default()),
        (None, Some(_)) => return Err(Error::option("proxy.password", "needs a username")),
        (None, None) => {}
    }
    let bypass = settings.bypass.as_deref().unwrap_or_default();
    proxy.set_bypass(bypass).map_err(|problem| Error::option("proxy.bypass", problem))?;
    proxy.resolves_names = settings.resolves_names.unwrap_or_default();
    Ok(proxy)
}

fn headers(options: &NetworkOptions) -> Result<Vec<DomainHeaders>, Error> {
    let mut all = Vec::new();
    for (domain, headers) in options.extra_headers.iter().flatten() {
        let fail = |problem: &str| Error::option(&format!("extraHeaders[{domain:?}]"), problem);
        let list = DomainList::parse(std::slice::from_ref(domain))
            .map_err(|_| fail("must be keyed by a host or a range"))?;
        for (name, value) in headers {
            let lower = name.to_ascii_lowercase();
            if name.is_empty()
                || !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
            {
                return Err(fail("has an invalid header name"));
            } else if RESERVED_HEADERS.contains(&lower.as_str()) || lower.starts_with("proxy-") {
                return Err(fail(&format!("cannot set {name}, which the browser manages")));
            } else if !is_header_value(value) {
                return Err(fail(&format!("has a line break or a control character in the value of {name}")));
            }
        }
        let allows_http = domain.trim().to_ascii_lowercase().starts_with("http://");
        all.push(DomainHeaders { domain: list, allows_http, headers: headers.clone() });
    }
    all.sort_by_key(|DomainHeaders { domain: list, .. }| {
        (
            list.names().next().map(str::len),
            list.ranges().iter().map(|range| u32::from(range.prefix_len())).max(),
        )
    });
    Ok(all)
}

fn is_header_value(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() && c != '\t')
}

fn is_language_tag(tag: &str) -> bool {
    let is_part =
        |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    tag.split('-').all(is_part) && matches!(tag.find('-').unwrap_or(tag.len()), 2 | 3)
}
