//! The user's own proxy, to which allowed connections are forwarded.

use std::io;

use followspot_cdp::dial::{Stream, basic_auth, credentials, dial, secure};
use followspot_policy::{DomainList, is_loopback};
use tokio::io::BufReader;
use url::{Host, Url};

use crate::endpoint::{ConnectionError, Endpoint, Outbound};
use crate::{http, socks};

/// The proxy for each scheme.
#[derive(Clone, Default)]
pub struct UpstreamProxies {
    http: Option<UpstreamProxy>,
    https: Option<UpstreamProxy>,
}

impl UpstreamProxies {
    pub fn all(proxy: UpstreamProxy) -> Self {
        Self { http: Some(proxy.clone()), https: Some(proxy) }
    }

    /// Reads the variables that curl reads. `HTTP_PROXY` is not one: under CGI a request header sets it.
    pub fn from_environment() -> Result<Self, String> {
        Ok(Self {
            http: UpstreamProxy::from_variables(&["http_proxy"])?,
            https: UpstreamProxy::from_variables(&["https_proxy", "HTTPS_PROXY"])?,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &UpstreamProxy> {
        self.http.iter().chain(&self.https)
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(super) fn for_host(&self, host: &Host, is_secure: bool) -> Option<&UpstreamProxy> {
        if is_secure { &self.https } else { &self.http }.as_ref().filter(|proxy| proxy.serves(host))
    }

    /// Opens a stream to `server`, with TLS where its scheme has it.
    pub async fn dial(&self, server: &Url) -> io::Result<Stream> {
        let endpoint = Endpoint::of(server).ok_or(io::ErrorKind::InvalidInput)?;
        match self.for_host(&endpoint.host, matches!(server.scheme(), "https" | "wss")) {
            Some(proxy) => {
                secure(proxy.open(&endpoint, false).await.map_err(io::Error::other)?.stream, server).await
            }
            None => dial(server).await,
        }
    }
}

/// An HTTP, HTTPS or SOCKS5 proxy. It has no `Debug`, since its URL contains the credentials.
#[derive(Clone)]
pub struct UpstreamProxy {
    server: Url,
    bypass: DomainList,
    /// A proxy from the environment is not meant for this machine's own servers.
    pub(super) is_from_environment: bool,
    /// Whether names go to the proxy without being resolved and checked here.
    pub resolves_names: bool,
}

impl UpstreamProxy {
    /// Reads `[scheme://][name:password@]host[:port]`. The error never repeats the text.
    pub fn parse(server: &str) -> Result<Self, &'static str> {
        let server = server.trim();
        let server =
            if server.contains("://") { Url::parse(server) } else { Url::parse(&format!("http://{server}")) };
        let mut server =
            server.ok().filter(Url::has_host).ok_or("is not an address such as http://host:3128")?;
        match server.scheme() {
            "http" | "https" => {}
            "socks5" | "socks5h" => drop(server.set_port(server.port().or(Some(1080)))),
            _ => return Err("must be an http://, https:// or socks5:// address"),
        }
        Ok(Self { server, bypass: DomainList::default(), is_from_environment: false, resolves_names: false })
    }

    /// The proxy in the first of `variables` that is set, or else in `all_proxy`. The error names the variable.
    fn from_variables(variables: &[&str]) -> Result<Option<Self>, String> {
        let first = |names: &[&str]| {
            let read = |name: &&str| Some(((*name).to_owned(), std::env::var(name).ok()?));
            names.iter().filter_map(read).find(|(_, value)| !value.trim().is_empty())
        };
        let (_, exceptions) = first(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
        let named = first(variables).or_else(|| first(&["all_proxy", "ALL_PROXY"]));
        let Some((name, server)) = named.filter(|_| exceptions.trim() != "*") else { return Ok(None) };
        let mut proxy = Self::parse(&server).map_err(|problem| format!("{name} {problem}"))?;
        // curl's default port. `Url` does not tell a port of 80 from none.
        if proxy.server.scheme() == "http"
            && proxy.server.port().is_none()
            && !server.trim().trim_end_matches('/').ends_with(":80")
        {
            let _ = proxy.server.set_port(Some(1080));
        }
        // Other programs share NO_PROXY, so entries in other syntaxes are skipped.
        let mut entries = split_hosts(&exceptions);
        entries.retain(|entry| DomainList::parse(std::slice::from_ref(entry)).is_ok());
        let bypass = DomainList::parse(&entries).unwrap_or_default();
        Ok(Some(Self { bypass, is_from_environment: true, ..proxy }))
    }

    pub fn set_login(&mut self, name: &str, password: &str) {
        // The setters escape everything but the escape character itself.
        let _ = self.server.set_username(&name.replace('%', "%25"));
        let _ = self.server.set_password(Some(&password.replace('%', "%25")));
    }

    /// Sets the hosts that are reached directly, from a comma-separated list.
    pub fn set_bypass(&mut self, hosts: &str) -> Result<(), followspot_policy::ListError> {
        self.bypass = DomainList::parse(&split_hosts(hosts))?;
        Ok(())
    }

    pub fn login(&self) -> Option<(String, String)> {
        credentials(&self.server)
    }

    pub fn is_socks(&self) -> bool {
        self.server.scheme().starts_with("socks")
    }

    /// The server and the bypass list in Chromium's syntax, for a connected browser.
    pub fn browser_settings(&self) -> (String, String) {
        let scheme = if self.is_socks() { "socks5" } else { self.server.scheme() };
        let server =
            format!("{scheme}://{}", &self.server[url::Position::BeforeHost..url::Position::AfterPort]);
        let names = self.bypass.names().map(|name| format!(";{name};*.{name}"));
        let ranges = self.bypass.ranges().iter().map(|range| format!(";{range}"));
        (server, std::iter::once("<-loopback>".to_owned()).chain(names).chain(ranges).collect())
    }

    fn serves(&self, host: &Host) -> bool {
        !(self.bypass.matches_host(host) || (self.is_from_environment && is_loopback(host)))
    }

    /// Opens a tunnel to `endpoint`. For a `plain` request an HTTP proxy is instead handed the request
    /// itself, as many allow tunnels only to port 443.
    pub(super) async fn open(&self, endpoint: &Endpoint, plain: bool) -> Result<Outbound, ConnectionError> {
        let unreachable = |error| ConnectionError::Other(format!("the proxy could not be reached: {error}"));
        let mut stream = BufReader::new(dial(&self.server).await.map_err(unreachable)?);
        let login = self.login().map(|login| format!("Proxy-Authorization: {}\r\n", basic_auth(&login)));
        let (login, mut proxy_headers) = (login.unwrap_or_default(), None);
        if self.is_socks() {
            socks::tunnel(&mut stream, self.login(), endpoint).await?;
        } else if plain {
            proxy_headers = Some(login);
        } else {
            http::tunnel(&mut stream, &login, endpoint).await?;
        }
        Ok(Outbound { stream: Box::new(stream), proxy_headers })
    }
}

fn split_hosts(hosts: &str) -> Vec<String> {
    hosts.split([',', ';', ' ']).filter(|host| !host.is_empty()).map(str::to_owned).collect()
}
