//! A driver: the tabs of one browser context, with the refs, secrets and files that go with them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use followspot_browser::diagnostics::Diagnostics;
use followspot_browser::files::Downloads;
use followspot_browser::hooks::{Dispatch, Hooks};
use followspot_browser::options::DriverSettings;
use followspot_browser::privacy::Privacy;
use followspot_browser::script::{PageScripts, functions};
use followspot_browser::secrets::Secrets;
use followspot_browser::tabs::TabManager;
use followspot_browser::{Error, Result};
use followspot_cdp::protocol::browser::GetVersionParams;
use followspot_chromium::{self as chromium, BrowserContext};
use followspot_page::refs::Refs;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, RwLock};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use crate::command::Request;
use crate::outcome;
use crate::phrases::Phrases;

/// Follows a driver's calls. No method but `before` may block.
pub trait CallObserver: Send + Sync {
    /// A call is about to run, and waits for this within its own deadline.
    fn before<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, ()>;
    fn after(&self, request: &Request, error: Option<&outcome::Error>);
    /// A call has failed before it began, perhaps while another runs. Neither of the others is called.
    fn refused(&self, request: &Request, error: &outcome::Error);
}

pub struct Driver {
    pub tabs: Arc<TabManager>,
    pub privacy: Privacy,
    pub refs: Mutex<Refs>,
    pub phrases: Phrases,
    pub call_observers: RwLock<Vec<Arc<dyn CallObserver>>>,
    pub(crate) downloads: Arc<Downloads>,
    pub(crate) diagnostics: Arc<Diagnostics>,
    /// The ids of the grants that have been used, for either direction.
    pub(crate) used_grants: Mutex<HashSet<String>>,
    /// Calls run one at a time.
    pub(crate) turn: tokio::sync::Mutex<()>,
    is_mac: OnceCell<bool>,
}

impl Driver {
    /// Drives the context that `context` resolves to. Wrong secrets fail before that is awaited.
    pub async fn open(
        context: impl Future<Output = std::result::Result<BrowserContext, chromium::Error>>,
        settings: DriverSettings,
        dispatch: Arc<Dispatch>,
        scripts: PageScripts,
    ) -> Result<Arc<Self>> {
        let secrets = Secrets::new(settings.secrets.as_ref())?;
        let log_level = settings.logging.and_then(|logging| logging.level).unwrap_or_default();
        let allowed = settings.timeouts().navigation().max(Duration::from_secs(30));
        let tabs = TabManager::new(
            context.await?,
            settings,
            Hooks { dispatch: Some(dispatch), log_level },
            scripts,
            false,
        );
        let driver = Self::start(tabs, secrets).await?;
        let ready = timeout(allowed, driver.prepare_first_tab()).await;
        if let Err(error) = ready.unwrap_or(Err(chromium::Error::TimedOut("opening a tab").into())) {
            driver.close().await;
            return Err(error);
        }
        Ok(driver)
    }

    /// Follows a browser that something else drives, and changes nothing in it.
    pub async fn observe_only(cdp_url: &str, scripts: PageScripts) -> Result<Arc<Self>> {
        let context = BrowserContext::watch(cdp_url).await?;
        Self::start(
            TabManager::new(context, DriverSettings::default(), Hooks::default(), scripts, true),
            Secrets::default(),
        )
        .await
    }

    async fn start(tabs: Arc<TabManager>, secrets: Secrets) -> Result<Arc<Self>> {
        let (diagnostics, privacy) = (Diagnostics::start(&tabs), Privacy::new(secrets));
        tabs.start().await?;
        let downloads = Downloads::start(&tabs).await?;
        let (refs, phrases, call_observers, used_grants, turn, is_mac) = Default::default();
        Ok(Arc::new(Self {
            tabs,
            privacy,
            refs,
            phrases,
            call_observers,
            downloads,
            diagnostics,
            used_grants,
            turn,
            is_mac,
        }))
    }

    async fn prepare_first_tab(&self) -> Result<()> {
        let active = self.tabs.state().active();
        let tab = match active {
            Some(tab) => tab,
            None => self.tabs.open_tab().await?,
        };
        // Only a browser can tell a valid selector.
        let masks = self.tabs.settings.masks();
        let top = self.tabs.state().top(tab).map(|top| top.id.clone()).filter(|_| !masks.is_empty());
        let Some(top) = top else { return Ok(()) };
        let invalid = self.tabs.script_context(&top).await?.call(functions::invalid_selector(masks)).await?;
        invalid.map_or(Ok(()), |selector| {
            Err(Error::option(
                "maskSelectors",
                format_args!("holds {selector:?}, which is not a valid CSS selector"),
            ))
        })
    }

    /// Whether the browser, which may be on another machine, takes its shortcuts with Meta.
    pub(crate) async fn is_mac(&self) -> Result<bool> {
        if self.tabs.context.launched() {
            return Ok(cfg!(target_os = "macos"));
        }
        let ask = || async {
            Ok(self.tabs.context.root().send(GetVersionParams {}).await?.user_agent.contains("Macintosh"))
        };
        self.is_mac.get_or_try_init(ask).await.copied()
    }

    /// Idempotent, and done within two seconds.
    pub async fn close(&self) {
        self.downloads.stop(self.tabs.is_borrowed());
        self.tabs.close().await;
        self.downloads.clear().await;
    }
}
