//! The user's own proxy, which the gate hands allowed connections on to.

use followspot_cdp::dial::{basic_credentials, credentials, dial};
use followspot_policy::{DomainList, is_loopback};
use tokio::io::BufReader;
use url::{Host, Url};

use super::route::{Failure, Link, Target};
use super::{http, socks};

/// An HTTP, HTTPS or SOCKS5 proxy. It has no `Debug`, since its address holds the credentials.
#[derive(Clone)]
pub(crate) struct Proxy {
    server: Url,
    bypass: DomainList,
    /// A proxy from the environment is not meant for this machine's own servers.
    skips_loopback: bool,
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
        Ok(Self { server, bypass: DomainList::default(), skips_loopback: false, resolves_names: false })
    }

    /// The proxy that the environment names, by the variables that curl reads. The error names the
    /// variable.
    pub fn from_environment() -> Result<Option<Self>, String> {
        let read = |name: &str| {
            let set = |name: &str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
            set(&name.to_lowercase()).or_else(|| set(name))
        };
        let exceptions = read("NO_PROXY").unwrap_or_default();
        let named =
            ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"].into_iter().find_map(|name| Some((name, read(name)?)));
        let Some((name, server)) = named.filter(|_| exceptions.trim() != "*") else { return Ok(None) };
        let proxy = Self::parse(&server).map_err(|problem| format!("{name} {problem}"))?;
        // Other programs share NO_PROXY, so an entry in a dialect of theirs is no error.
        let mut entries = split_hosts(&exceptions);
        entries.retain(|entry| DomainList::parse(std::slice::from_ref(entry)).is_ok());
        Ok(Some(Self {
            bypass: DomainList::parse(&entries).unwrap_or_default(),
            skips_loopback: true,
            ..proxy
        }))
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

    pub(super) fn serves(&self, host: &Host) -> bool {
        !(self.bypass.matches_host(host) || (self.skips_loopback && is_loopback(host)))
    }

    /// Opens a tunnel to `target`. For a `plain` request an HTTP proxy is instead handed the request
    /// itself, as many allow tunnels only to port 443.
    pub(super) async fn open(&self, target: &Target, plain: bool) -> Result<Link, Failure> {
        let unreachable = |error| Failure::Other(format!("the proxy could not be reached: {error}"));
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
