//! The handle that a driver holds.

use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::Session;
use followspot_policy::Policy;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use url::Url;

use super::browser::{Browser, GRACE};
use super::flags::Flags;
use super::network::Network;
use super::setup::{Guard, Place};
use super::{Error, LaunchOptions, NetworkOptions, StorageState, TargetListener, storage};
use followspot_proxy::{ConnectionError, Gate, Proxies};

/// The longest wait for the browser's own answer to one command.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

/// A browser context with its lists, its gate and its targets. Dropping it is a `close` that does
/// not wait.
pub struct BrowserContext {
    pub(super) browser: Arc<Browser>,
    pub(super) place: Arc<Place>,
    gate: Mutex<Option<Gate>>,
    /// Whether closing this seat ends the browser or the connection, and so all other seats.
    is_first: bool,
    closed: OnceCell<()>,
}

impl BrowserContext {
    /// Starts a local browser. Wrong options fail before any process starts.
    pub async fn launch(launch: &LaunchOptions, options: &NetworkOptions) -> Result<Self, Error> {
        let mut flags = Flags::new(launch)?;
        match Self::launch_with(launch, &flags, options).await {
            Err(Error::BlockedByPolicy) => flags.has_managed_url_list = true,
            launched => return launched,
        }
        Self::launch_with(launch, &flags, options).await
    }

    async fn launch_with(
        launch: &LaunchOptions,
        flags: &Flags,
        options: &NetworkOptions,
    ) -> Result<Self, Error> {
        let options = NetworkOptions {
            resolver: options.resolver.clone().or(flags.resolver.clone()),
            ..options.clone()
        };
        let from_environment =
            if options.proxy.is_some() { Proxies::default() } else { environment_proxies()? };
        let network = Network::new(&options, None, from_environment)?;
        let state = StorageState::from_option(options.storage_state.as_ref()).await?;
        let gate = open_gate(&network).await?;
        let browser = Arc::new(Browser::launch(launch, flags, &gate.server, &network).await?);
        let place = Place::new(None, network, Guard::Gate, gate.login.clone());
        Self::take(browser, place, Some(gate), true, state).await
    }

    /// Joins a running browser and adopts the tabs of its default context. With a proxy or a storage
    /// state it takes a new context instead, since neither could be undone in the owner's.
    pub async fn connect(cdp_url: &str, options: &NetworkOptions) -> Result<Self, Error> {
        let network = Network::new(options, None, Proxies::default())?;
        let state = StorageState::from_option(options.storage_state.as_ref()).await?;
        let browser = Arc::new(Browser::connect(cdp_url, &environment_proxies()?).await?);
        browser.keep_alive();
        if state.is_some() || !network.route.proxies.is_empty() {
            return Self::in_new_context(browser, network, true, state).await;
        }
        Self::take(browser, Place::new(None, network, Guard::Interception, None), None, true, None).await
    }

    /// Joins a running browser to observe the tabs of all its contexts, and changes nothing in it.
    pub async fn watch(cdp_url: &str) -> Result<Self, Error> {
        let network = Network::new(&NetworkOptions::default(), None, Proxies::default())?;
        let browser = Arc::new(Browser::connect(cdp_url, &environment_proxies()?).await?);
        browser.keep_alive();
        Self::take(browser, Place::new(None, network, Guard::None, None), None, true, None).await
    }

    /// Another seat in the same browser, with its own cookies, tabs and gate. It inherits the proxy,
    /// user agent and locale that `options` leaves out, and likewise the allow list. Block lists add up.
    pub async fn isolated(&self, options: &NetworkOptions) -> Result<Self, Error> {
        let network = Network::new(options, Some(&self.place.network), Proxies::default())?;
        let state = StorageState::from_option(options.storage_state.as_ref()).await?;
        Self::in_new_context(self.browser.clone(), network, false, state).await
    }

    pub(super) async fn in_new_context(
        browser: Arc<Browser>,
        network: Network,
        is_first: bool,
        state: Option<StorageState>,
    ) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: String,
        }

        let gate = if browser.process.is_some() { Some(open_gate(&network).await?) } else { None };
        let (guard, settings, login) = match (&gate, network.route.proxies.iter().next()) {
            (Some(gate), _) => {
                (Guard::Gate, Some((gate.server.clone(), network.route.bypass_list())), gate.login.clone())
            }
            (None, Some(proxy)) if proxy.is_socks() && proxy.login().is_some() => {
                return Err(Error::option(
                    "proxy",
                    "cannot be a SOCKS proxy with a login on a connected browser",
                ));
            }
            (None, Some(proxy)) => (Guard::Interception, Some(proxy.browser_settings()), proxy.login()),
            (None, None) => (Guard::Interception, None, None),
        };
        let params = match settings {
            Some((server, bypass)) => {
                json!({ "disposeOnDetach": true, "proxyServer": server, "proxyBypassList": bypass })
            }
            None => json!({ "disposeOnDetach": true }),
        };
        // A task of its own, so that a caller who gives up leaves no context behind.
        let create = tokio::spawn(async move {
            let created = browser.root().send_raw::<Created>("Target.createBrowserContext", params);
            let created =
                timeout(ANSWER_TIMEOUT, created).await.map_err(|_| Error::TimedOut("making a context"))??;
            let place = Place::new(Some(created.browser_context_id), network, guard, login);
            Self::take(browser, place, gate, is_first, state).await
        });
        create.await.unwrap_or(Err(followspot_cdp::Error::Disconnected.into()))
    }

    async fn take(
        browser: Arc<Browser>,
        place: Place,
        gate: Option<Gate>,
        is_first: bool,
        state: Option<StorageState>,
    ) -> Result<Self, Error> {
        let seat = Self {
            browser,
            place: Arc::new(place),
            gate: Mutex::new(gate),
            is_first,
            closed: OnceCell::new(),
        };
        let switchboard = &seat.browser.switchboard;
        switchboard.add(seat.place.clone());
        let ready = async {
            if is_first {
                timeout(ANSWER_TIMEOUT, switchboard.attach_all())
                    .await
                    .map_err(|_| Error::TimedOut("listing its tabs"))??;
            }
            seat.check_browser(is_first).await?;
            match state {
                Some(state) => storage::restore(switchboard, &seat.place, state).await,
                None => Ok(()),
            }
        };
        if let Err(error) = ready.await {
            seat.close().await;
            return Err(error);
        }
        Ok(seat)
    }

    /// Hands the seat's targets to `sink`: those that exist by the time this returns, and all later.
    pub async fn start(&self, sink: Arc<dyn TargetListener>) -> Result<(), Error> {
        let frames = self.browser.switchboard.start(&self.place, sink);
        // A tab's frames are attached before its reply, which a frozen or busy tab never sends.
        let _ = timeout(Duration::from_millis(500), futures_util::future::join_all(frames)).await;
        if self.root().is_connected() { Ok(()) } else { Err(followspot_cdp::Error::Disconnected.into()) }
    }

    /// The browser's own session.
    pub fn root(&self) -> &Session {
        self.browser.root()
    }

    /// The seat's browser context; `None` for the default one.
    pub fn context_id(&self) -> Option<&str> {
        self.place.context.as_deref()
    }

    /// Where the seat's pages may go.
    pub fn policy(&self) -> &Policy {
        &self.place.network.route.policy
    }

    /// Whether we started the browser, so that it shares our disk and goes through the gate.
    pub fn launched(&self) -> bool {
        self.browser.process.is_some()
    }

    /// The id of a launched browser's process.
    pub fn pid(&self) -> Option<u32> {
        self.browser.process.as_ref().map(|process| process.pid)
    }

    /// The true cause, if the latest connection to the URL's host and port failed or was refused.
    pub fn failure(&self, url: &Url) -> Option<ConnectionError> {
        self.place.network.route.failure(url)
    }

    /// All cookies, and the local storage of each origin that the seat has shown or was given.
    pub async fn storage_state(&self) -> Result<StorageState, Error> {
        let seen = self.place.origins.lock().clone();
        storage::save(&self.browser.switchboard, &self.place, seen).await
    }

    /// Gives up the seat, within two seconds whatever state the browser is in. Closing the first seat
    /// ends a launched browser, or leaves a connected one.
    pub async fn close(&self) {
        let close = async {
            if self.is_first {
                self.dispose_context();
                self.browser.close().await;
            } else if let Some(disposed) = self.dispose_context() {
                let _ = timeout(GRACE, disposed).await;
            }
            self.gate.lock().take();
            self.browser.switchboard.remove(&self.place);
        };
        self.closed.get_or_init(|| close).await;
    }

    fn dispose_context(&self) -> Option<followspot_cdp::Pending<IgnoredAny>> {
        let context = self.context_id()?;
        Some(self.root().send_raw("Target.disposeBrowserContext", json!({ "browserContextId": context })))
    }
}

impl Drop for BrowserContext {
    fn drop(&mut self) {
        if !self.closed.initialized() {
            self.dispose_context();
            self.browser.switchboard.remove(&self.place);
        }
    }
}

fn environment_proxies() -> Result<Proxies, Error> {
    Proxies::from_environment().map_err(|problem| Error::option("The variable", problem))
}

async fn open_gate(network: &Network) -> Result<Gate, Error> {
    Gate::open(network.route.clone())
        .await
        .map_err(|cause| Error::Io { what: "listen on a loopback port", cause })
}
