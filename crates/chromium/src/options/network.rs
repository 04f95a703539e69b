//! Validated network options, and what an isolated context inherits.

use std::collections::BTreeMap;
use std::sync::Arc;

use followspot_policy::{DomainList, Policy, is_loopback};
use followspot_proxy::{Connector, Resolver, UpstreamProxies, UpstreamProxy};
use http::HeaderName;
use url::Url;

use super::{NetworkOptions, ProxyOption, ProxySettings};
use crate::Error;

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
pub(crate) struct DomainHeaders {
    pub domain: DomainList,
    /// The key starts with `http://`, so the headers may be sent unencrypted.
    allows_http: bool,
    headers: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub(crate) struct Network {
    pub connector: Arc<Connector>,
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    /// From the widest domain to the narrowest.
    pub headers: Vec<DomainHeaders>,
    /// Whether the listener must answer `Fetch.requestPaused` for each document's response.
    pub pauses_responses: bool,
}

impl Network {
    /// What the first context of a launched browser inherits from its flags and the environment.
    pub fn base(resolver: Resolver, proxies: UpstreamProxies) -> Self {
        Self { connector: Arc::new(Connector::new(Policy::default(), resolver, proxies)), ..Self::default() }
    }

    /// Validates the options. What they omit comes from `parent`, so that an isolated context does not
    /// bypass the proxy or the lists by accident. Headers are credentials, and are not inherited.
    pub fn new(options: &NetworkOptions, parent: &Self) -> Result<Self, Error> {
        let policy = Policy::new(options.allowed_domains.as_deref(), options.blocked_domains.as_deref())
            .map_err(|error| Error::option(error.option, error.problem))?;
        let proxies = options.proxy.as_ref().map(proxy).transpose()?.map(UpstreamProxies::all);
        let connector = parent.child_connector(policy.inheriting(&parent.connector.policy), proxies)?;
        if options.user_agent.as_ref().is_some_and(|text| text.is_empty() || !is_header_value(text)) {
            return Err(Error::option("userAgent", "must be one line of text"));
        }
        if options.locale.as_ref().is_some_and(|tag| !is_language_tag(tag)) {
            return Err(Error::option("locale", "must be a language tag such as en-US"));
        }
        Ok(Self {
            connector,
            user_agent: options.user_agent.clone().or_else(|| parent.user_agent.clone()),
            locale: options.locale.clone().or_else(|| parent.locale.clone()),
            headers: headers(options)?,
            pauses_responses: false,
        })
    }

    /// The same settings, headers included, restricted by `policy` as well.
    pub fn for_fetch(&self, policy: Policy) -> Result<Self, Error> {
        let connector = self.child_connector(policy.within(&self.connector.policy), None)?;
        Ok(Self { connector, pauses_responses: true, ..self.clone() })
    }

    fn child_connector(
        &self,
        policy: Policy,
        proxies: Option<UpstreamProxies>,
    ) -> Result<Arc<Connector>, Error> {
        let proxies = proxies.unwrap_or_else(|| self.connector.proxies.clone());
        if policy.has_address_rules() && proxies.iter().any(|proxy| proxy.resolves_names) {
            let problem = "cannot be used where addresses are blocked, since they would go unchecked";
            return Err(Error::option("proxy.resolvesNames", problem));
        }
        Ok(Arc::new(Connector::new(policy, self.connector.resolver.clone(), proxies)))
    }

    /// The extra headers for a URL. Where two domains give the same one, the later one wins.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&String, &String)> {
        let is_confidential = url.scheme() == "https" || url.host().is_some_and(|host| is_loopback(&host));
        let applies =
            move |entry: &&DomainHeaders| entry.domain.matches(url) && (is_confidential || entry.allows_http);
        self.headers.iter().filter(applies).flat_map(|entry| &entry.headers)
    }

    /// The locale as `Accept-Language` lists it: `de-DE,de`.
    pub fn languages(&self) -> Option<String> {
        let locale = self.locale.as_ref()?;
        Some(match locale.split_once('-') {
            Some((language, _)) => format!("{locale},{language}"),
            None => locale.clone(),
        })
    }
}

fn proxy(option: &ProxyOption) -> Result<UpstreamProxy, Error> {
    let settings = match option {
        ProxyOption::Address(server) => &ProxySettings { server: server.clone(), ..ProxySettings::default() },
        ProxyOption::Settings(settings) => settings,
    };
    let mut proxy =
        UpstreamProxy::parse(&settings.server).map_err(|problem| Error::option("proxy", problem))?;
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
            if HeaderName::try_from(name).is_err() {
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
    all.sort_by_key(|DomainHeaders { domain, .. }| {
        (
            domain.names().next().map(str::len),
            domain.ranges().first().map(|range| u32::from(range.prefix_len())),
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
