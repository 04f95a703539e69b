//! The user's own proxy, which the gate hands allowed connections on to.

use std::io;

use followspot_cdp::dial::{Stream, basic_credentials, credentials, dial, secure};
use followspot_policy::{DomainList, is_loopback};
use tokio::io::BufReader;
use url::{Host, Url};

use super::route::{ConnectionError, Link, Target};
use super::{http, socks};

/// The proxy for each scheme.
#[derive(Clone, Default)]
pub struct Proxies {
    http: Option<Proxy>,
    https: Option<Proxy>,
}

impl Proxies {
    pub fn all(proxy: Proxy) -> Self {
        Self { http: Some(proxy.clone()), https: Some(proxy) }
    }

    /// Reads the variables that curl reads. `HTTP_PROXY` is not one: under CGI a request header sets it.
    pub fn from_environment() -> Result<Self, String> {
        Ok(Self {
            http: Proxy::from_variables(&["http_proxy"])?,
            https: Proxy::from_variables(&["https_proxy", "HTTPS_PROXY"])?,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Proxy> {
        self.http.iter().chain(&self.https)
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(super) fn serving(&self, host: &Host, is_secure: bool) -> Option<&Proxy> {
        if is_secure { &self.https } else { &self.http }.as_ref().filter(|proxy| proxy.serves(host))
    }

    /// Opens a stream to `server`, with TLS where its scheme has it.
    pub async fn dial(&self, server: &Url) -> io::Result<Stream> {
        let target = Target::of(server).ok_or(io::ErrorKind::InvalidInput)?;
        match self.serving(&target.host, matches!(server.scheme(), "https" | "wss")) {
            Some(proxy) => {
                secure(proxy.open(&target, false).await.map_err(io::Error::other)?.stream, server).await
            }
            None => dial(server).await,
        }
    }
}

/// An HTTP, HTTPS or SOCKS5 proxy. It has no `Debug`, since its address holds the credentials.
#[derive(Clone)]
pub struct Proxy {
    server: Url,
    bypass: DomainList,
    /// A proxy from the environment is not meant for this machine's own servers.
    pub(super) is_from_environment: bool,
    /// Whether names go to the proxy without being resolved and checked here.
    pub resolves_names: bool,
}

impl Proxy {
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
        // Other programs share NO_PROXY, so an entry in a dialect of theirs is no error.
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

    /// The server and the bypass list in Chromium's syntax, for a browser that has no gate.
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

    /// Opens a tunnel to `target`. For a `plain` request an HTTP proxy is instead handed the request
    /// itself, as many allow tunnels only to port 443.
    pub(super) async fn open(&self, target: &Target, plain: bool) -> Result<Link, ConnectionError> {
        let unreachable = |error| ConnectionError::Other(format!("the proxy could not be reached: {error}"));
        let mut stream = BufReader::new(dial(&self.server).await.map_err(unreachable)?);
        let login = basic_credentials(&self.server)
            .map(|value| format!("Proxy-Authorization: {value}\r\n"))
            .unwrap_or_default();
        let mut proxy_headers = None;
        if self.is_socks() {
            socks::tunnel(&mut stream, self.login(), target).await?;
        } else if plain {
            proxy_headers = Some(login);
        } else {
            http::tunnel(&mut stream, &login, target).await?;
        }
        Ok(Link { stream: Box::new(stream), proxy_headers })
    }
}

fn split_hosts(hosts: &str) -> Vec<String> {
    hosts.split([',', ';', ' ']).filter(|host| !host.is_empty()).map(str::to_owned).collect()
}
