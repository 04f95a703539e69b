//! The public handle to a browser context.

mod checks;
mod storage;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::protocol::target::{CreateBrowserContextParams, DisposeBrowserContextParams};
use followspot_cdp::{Ack, Session};
use followspot_policy::Policy;
use followspot_proxy::{ConnectionError, ProxyServer, UpstreamProxies};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use url::Url;

use crate::error::with_timeout;
use crate::launch::{Browser, CLOSE_GRACE, environment_proxies, flags::Flags};
use crate::options::network::Network;
use crate::targets::setup;
use crate::targets::state::{ContextState, Enforcement};
use crate::{Cookie, Error, LaunchOptions, NetworkOptions, StorageState, TargetListener};

/// A browser context with its network policy, proxy server and targets. Dropping it closes it
/// without waiting.
pub struct BrowserContext {
    browser: Arc<Browser>,
    state: Arc<ContextState>,
    proxy: Mutex<Option<ProxyServer>>,
    /// Whether closing this context closes the browser or the connection, and so all other contexts.
    owns_browser: bool,
    closed: OnceCell<()>,
}

impl BrowserContext {
    /// Launches a local browser. Invalid options fail before any process starts.
    pub async fn launch(launch: &LaunchOptions, options: &NetworkOptions) -> Result<Self, Error> {
        let mut flags = Flags::new(launch)?;
        let proxies =
            if options.proxy.is_some() { UpstreamProxies::default() } else { environment_proxies()? };
        let base = Network::base(flags.resolver.clone(), proxies);
        loop {
            let (network, saved) = options.load(&base).await?;
            let (state, proxy) = behind_proxy(network).await?;
            let browser = Browser::launch(launch, &flags, &proxy.url, &state.network).await?;
            match Self::open(browser, state, Some(proxy), true, saved).await {
                Err(Error::BlockedByPolicy) if !flags.has_managed_url_list => {
                    flags.has_managed_url_list = true;
                }
                launched => return launched,
            }
        }
    }

    /// Connects to a running browser and adopts the tabs of its default context. With a proxy or a
    /// storage state it creates a new context instead, since neither could be undone in the default one.
    pub async fn connect(cdp_url: &str, options: &NetworkOptions) -> Result<Self, Error> {
        let (network, saved) = options.load(&Network::default()).await?;
        let browser = Browser::connect(cdp_url).await?;
        if saved.is_some() || !network.connector.proxies.is_empty() {
            return Self::create(browser, network, true, saved).await;
        }
        Self::open(browser, ContextState { network, ..ContextState::default() }, None, true, None).await
    }

    /// Connects to a running browser to observe the tabs of all its contexts, and changes nothing in it.
    pub async fn watch(cdp_url: &str) -> Result<Self, Error> {
        let state = ContextState { enforcement: Enforcement::None, ..ContextState::default() };
        Self::open(Browser::connect(cdp_url).await?, state, None, true, None).await
    }

    /// Another context in the same browser, with its own cookies, tabs and proxy server. It inherits the
    /// proxy, user agent, locale and allow list that `options` omits. Block lists are combined.
    pub async fn isolated(&self, options: &NetworkOptions) -> Result<Self, Error> {
        let (network, saved) = options.load(&self.state.network).await?;
        Self::create(self.browser.clone(), network, false, saved).await
    }

    /// A new context with this one's network settings, restricted by `policy` as well. Its listener
    /// must answer a `Fetch.requestPaused` for the response of each document.
    pub async fn fetch_context(&self, policy: Policy) -> Result<Self, Error> {
        Self::create(self.browser.clone(), self.state.network.for_fetch(policy)?, false, None).await
    }

    /// Creates a context in the browser, and opens it.
    async fn create(
        browser: Arc<Browser>,
        network: Network,
        owns_browser: bool,
        saved: Option<StorageState>,
    ) -> Result<Self, Error> {
        let (mut state, proxy, settings) = if browser.process.is_some() {
            let (state, proxy) = behind_proxy(network).await?;
            let settings = (proxy.url.clone(), state.network.connector.bypass_list());
            (state, Some(proxy), Some(settings))
        } else {
            let upstream = network.connector.proxies.iter().next();
            if upstream.is_some_and(|proxy| proxy.is_socks() && proxy.login().is_some()) {
                let problem = "cannot be a SOCKS proxy with a login on a connected browser";
                return Err(Error::option("proxy", problem));
            }
            let (settings, login) = upstream.map(|proxy| (proxy.browser_settings(), proxy.login())).unzip();
            (ContextState { network, login: login.flatten(), ..ContextState::default() }, None, settings)
        };
        let mut params = CreateBrowserContextParams::builder().dispose_on_detach(true).build();
        (params.proxy_server, params.proxy_bypass_list) = settings.unzip();
        // A separate task, so that a caller who cancels leaks no context.
        let create = tokio::spawn(async move {
            state.id =
                Some(with_timeout("making a context", browser.root().send(params)).await?.browser_context_id);
            Self::open(browser, state, proxy, owns_browser, saved).await
        });
        create.await.unwrap_or(Err(followspot_cdp::Error::Disconnected.into()))
    }

    /// Registers the context with the router, checks the browser and restores the storage state.
    async fn open(
        browser: Arc<Browser>,
        state: ContextState,
        proxy: Option<ProxyServer>,
        owns_browser: bool,
        saved: Option<StorageState>,
    ) -> Result<Self, Error> {
        let (state, proxy) = (Arc::new(state), Mutex::new(proxy));
        browser.router.add(state.clone());
        let context = Self { browser, state, proxy, owns_browser, closed: OnceCell::new() };
        let router = &context.browser.router;
        let ready = async {
            if owns_browser {
                with_timeout("listing its tabs", router.attach_all()).await?;
            }
            setup::deny_local_network(&context.state, context.root());
            with_timeout("starting up", checks::run(router, &context.state, owns_browser)).await?;
            context.restore(saved.unwrap_or_default()).await
        };
        if let Err(error) = ready.await {
            context.close().await;
            return Err(error);
        }
        Ok(context)
    }

    /// Reports the context's targets to `listener`: existing ones before this returns, and all later ones.
    pub async fn start(&self, listener: Arc<dyn TargetListener>) -> Result<(), Error> {
        let frames = self.browser.router.start(&self.state, listener);
        // A tab's frames are attached before its reply, which a frozen or busy tab never sends.
        let _ = timeout(Duration::from_millis(500), futures_util::future::join_all(frames)).await;
        if self.root().is_connected() { Ok(()) } else { Err(followspot_cdp::Error::Disconnected.into()) }
    }

    /// The browser's own session.
    pub fn root(&self) -> &Session {
        self.browser.root()
    }

    /// The context's id; `None` for the default one.
    pub fn context_id(&self) -> Option<&str> {
        self.state.id.as_ref().map(AsRef::as_ref)
    }

    /// The hosts that the context's pages may reach.
    pub fn policy(&self) -> &Policy {
        &self.state.network.connector.policy
    }

    /// Whether we launched the browser, so that it shares our disk and uses the proxy server.
    pub fn launched(&self) -> bool {
        self.browser.process.is_some()
    }

    /// The id of a launched browser's process.
    pub fn pid(&self) -> Option<u32> {
        self.browser.process.as_ref().map(|process| process.pid)
    }

    /// The folder that we share with a launched browser that is a snap.
    pub fn snap_folder(&self) -> Option<&Path> {
        self.browser.snap_folder.as_deref()
    }

    /// Why the latest connection to the URL's host and port failed, if it did.
    pub fn failure(&self, url: &Url) -> Option<ConnectionError> {
        self.state.network.connector.failure(url)
    }

    /// All cookies, and the local storage of each origin that the context has visited or restored.
    pub async fn storage_state(&self) -> Result<StorageState, Error> {
        let origins = self.state.origins.lock().clone();
        storage::save(&self.browser.router, &self.state, origins).await
    }

    async fn restore(&self, saved: StorageState) -> Result<(), Error> {
        storage::restore(&self.browser.router, &self.state, saved).await
    }

    /// Copies all the cookies of `source`, and its local storage for the origin of `url`. Returns the
    /// cookies, for [`Self::return_cookies`].
    pub async fn copy_login_from(&self, source: &Self, url: &Url) -> Result<Vec<Cookie>, Error> {
        // Only a visited origin: reading its storage opens a connection, which must not go to a new host.
        let origin = source.state.origins.lock().get(&url.origin().ascii_serialization()).cloned();
        let saved = storage::save(&source.browser.router, &source.state, origin).await?;
        let cookies = saved.cookies.clone();
        self.restore(saved).await.map(|()| cookies)
    }

    /// Applies the changes to the `copied` cookies to `source`, whose own changes are kept. A site that
    /// rotates its session cookie would otherwise log `source` out.
    pub async fn return_cookies(&self, source: &Self, copied: Vec<Cookie>) {
        let write_back = async {
            let current = storage::save(&self.browser.router, &self.state, []).await?.cookies;
            let cookies = storage::changed_cookies(copied, current);
            source.restore(StorageState { cookies, origins: Vec::new() }).await
        };
        // This fails only if the browser is gone, and `source` with it.
        let _ = timeout(CLOSE_GRACE, write_back).await;
    }

    /// Closes the context within two seconds, whatever state the browser is in. Closing the first context
    /// stops a launched browser, or disconnects from a connected one.
    pub async fn close(&self) {
        let close = async {
            let disposed = self.dispose();
            if self.owns_browser {
                self.browser.close().await;
            } else if let Some(disposed) = disposed {
                let _ = timeout(CLOSE_GRACE, disposed).await;
            }
            self.proxy.lock().take();
            self.browser.router.remove(&self.state);
        };
        self.closed.get_or_init(|| close).await;
    }

    fn dispose(&self) -> Option<Ack> {
        Some(self.root().send_as(DisposeBrowserContextParams::new(self.state.id.clone()?)))
    }
}

impl Drop for BrowserContext {
    fn drop(&mut self) {
        if !self.closed.initialized() {
            self.dispose();
            self.browser.router.remove(&self.state);
        }
    }
}

/// Starts a proxy server for a context of a launched browser.
async fn behind_proxy(network: Network) -> Result<(ContextState, ProxyServer), Error> {
    let proxy = ProxyServer::start(network.connector.clone()).await;
    let proxy = proxy.map_err(|cause| Error::Io { what: "listen on a loopback port", cause })?;
    let (enforcement, login) = (Enforcement::Proxy, proxy.login.clone());
    Ok((ContextState { network, enforcement, login, ..ContextState::default() }, proxy))
}
