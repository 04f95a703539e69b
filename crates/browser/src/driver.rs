//! A driver: a context in a browser, its tabs, and the refs and secrets that go with them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use followspot_chromium::{BrowserContext, StorageState};
use followspot_page::refs::Refs;
use followspot_page::snapshot::FieldHints;
use followspot_text::unicode;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::timeout;

use crate::diagnostics::Diagnostics;
use crate::downloads::Downloads;
use crate::error::{Error, Result};
use crate::grants::Spent;
use crate::hooks::{Hooks, NoHooks};
use crate::options::{DriverSettings, Options, wrong};
use crate::secrets::Secrets;
use crate::tabs::{Report, TabReport, reported_origin};
use crate::tracker::{Observer, Tracker};

const MAX_TITLE_CHARS: usize = 120;

/// What every driver of an application shares.
#[derive(Clone)]
pub struct Runtime {
    /// The bundle of `injected/`.
    pub script: Arc<str>,
    pub hooks: Arc<dyn Hooks>,
}

pub struct Driver {
    pub(crate) context: BrowserContext,
    pub(crate) tracker: Arc<Tracker>,
    pub(crate) secrets: Secrets,
    pub(crate) refs: Mutex<Refs>,
    pub(crate) grants: Spent,
    pub(crate) downloads: Arc<Downloads>,
    pub(crate) diagnostics: Arc<Diagnostics>,
    /// What the application's `hideValues` has said.
    pub(crate) hidden_fields: Mutex<HashMap<FieldHints, bool>>,
    pub(crate) mac: tokio::sync::OnceCell<bool>,
    /// Calls run one at a time.
    pub(crate) turn: tokio::sync::Mutex<()>,
}

impl Driver {
    pub async fn launch(options: Options, runtime: Runtime) -> Result<Arc<Self>> {
        Self::open(BrowserContext::launch(&options.launch, &options.network), options.settings, runtime).await
    }

    pub async fn connect(cdp_url: &str, options: Options, runtime: Runtime) -> Result<Arc<Self>> {
        Self::open(BrowserContext::connect(cdp_url, &options.network), options.settings, runtime).await
    }

    /// Another driver in the same browser. It inherits no setting but those that [`BrowserContext::isolated`] names.
    pub async fn isolated(&self, options: Options, runtime: Runtime) -> Result<Arc<Self>> {
        Self::open(self.context.isolated(&options.network), options.settings, runtime).await
    }

    /// Follows a browser that something else drives, and changes nothing in it.
    pub async fn watch(cdp_url: &str, script: Arc<str>) -> Result<Arc<Self>> {
        let runtime = Runtime { script, hooks: Arc::new(NoHooks) };
        Self::in_context(
            BrowserContext::watch(cdp_url).await?,
            DriverSettings::default(),
            Secrets::default(),
            runtime,
            true,
        )
        .await
    }

    async fn open(
        context: impl Future<Output = std::result::Result<BrowserContext, followspot_chromium::Error>>,
        settings: DriverSettings,
        runtime: Runtime,
    ) -> Result<Arc<Self>> {
        let secrets = Secrets::new(settings.secrets.as_ref())?;
        let driver = Self::in_context(context.await?, settings, secrets, runtime, false).await?;
        let patience = driver.tracker.settings.timeouts().navigation().max(Duration::from_secs(30));
        let ready = timeout(patience, driver.first_tab()).await;
        if let Err(error) = ready.unwrap_or(Err(followspot_chromium::Error::TimedOut("opening a tab").into()))
        {
            driver.close().await;
            return Err(error);
        }
        Ok(driver)
    }

    /// A driver that opens no tab of its own.
    pub(crate) async fn in_context(
        context: BrowserContext,
        settings: DriverSettings,
        secrets: Secrets,
        runtime: Runtime,
        passive: bool,
    ) -> Result<Arc<Self>> {
        let tracker = Tracker::new(context.root().clone(), settings, runtime.hooks, runtime.script, passive);
        let diagnostics = Diagnostics::start(&tracker);
        context.start(tracker.clone()).await?;
        let downloads = Downloads::start(&context, &tracker).await?;
        let (refs, grants, hidden_fields, mac, turn) = Default::default();
        Ok(Arc::new(Self {
            context,
            tracker,
            secrets,
            refs,
            grants,
            downloads,
            diagnostics,
            hidden_fields,
            mac,
            turn,
        }))
    }

    async fn first_tab(&self) -> Result<()> {
        let active = self.tracker.state().active();
        let tab = match active {
            Some(tab) => tab,
            None => self.open_tab(true).await?,
        };
        // Only a browser can tell a valid selector.
        let masks = self.tracker.settings.masks();
        if !masks.is_empty() {
            let invalid: Option<String> =
                self.tracker.top_world(tab).await?.call("invalidSelector", (masks,)).await?;
            if let Some(selector) = invalid {
                return Err(wrong(
                    "maskSelectors",
                    format_args!("holds {selector:?}, which is not a valid CSS selector"),
                ));
            }
        }
        Ok(())
    }

    /// Answers from memory, and always in a form that the SDK accepts.
    pub fn state(&self) -> Report {
        let state = self.tracker.state();
        let mut cut = false;
        let tabs = state.tabs.iter().filter(|tab| !tab.unlisted).map(|tab| {
            let title = self.secrets.redact(&unicode::one_line(&tab.title));
            cut |= title.chars().count() > MAX_TITLE_CHARS;
            let top = state.top(tab.id).filter(|top| !top.is_error_page);
            TabReport {
                id: tab.id,
                title: followspot_page::model_text::escape(&unicode::shorten(&title, MAX_TITLE_CHARS)),
                url: reported_origin(&self.secrets.redact(top.map_or("", |top| &top.url))),
                active: state.active() == Some(tab.id),
            }
        });
        Report { tabs: tabs.collect(), observation: state.observation.with_titles_cut(cut) }
    }

    pub async fn storage_state(&self) -> Result<StorageState> {
        if self.tracker.state().gone {
            return Err(Error::Gone);
        }
        Ok(self.context.storage_state().await?)
    }

    /// The id of a launched browser's process.
    pub fn pid(&self) -> Option<u32> {
        self.context.pid()
    }

    /// Adds an observer, which hears at once of the pages and frames that are there.
    pub fn observe(&self, observer: &Arc<dyn Observer>) {
        self.tracker.observers.write().push(observer.clone());
        let sessions: HashMap<_, _> = (self.tracker.state().frames.values())
            .map(|frame| (frame.session.id().to_owned(), (frame.tab, frame.session.clone())))
            .collect();
        for (tab, session) in sessions.values() {
            observer.attached(*tab, session);
        }
        let workers: Vec<_> =
            self.tracker.state().workers.values().map(|(session, ..)| session.clone()).collect();
        workers.iter().for_each(|session| observer.worker_attached(session));
    }

    pub fn unobserve(&self, observer: &Arc<dyn Observer>) {
        self.tracker.observers.write().retain(|known| !Arc::ptr_eq(known, observer));
    }

    /// Idempotent, and done within two seconds. A browser that we only joined keeps its own tabs.
    pub async fn close(&self) {
        let borrowed =
            !self.context.launched() && !self.tracker.passive && self.context.context_id().is_none();
        self.downloads.stop(borrowed);
        if borrowed {
            let close = |target: &String| {
                self.context
                    .root()
                    .send_raw::<IgnoredAny>("Target.closeTarget", json!({ "targetId": target }))
            };
            let closing: Vec<_> = self
                .tracker
                .state()
                .tabs
                .iter()
                .filter(|tab| tab.ours)
                .map(|tab| close(&tab.target))
                .collect();
            let _ = timeout(Duration::from_millis(300), join_all(closing)).await;
        }
        self.context.close().await;
        self.downloads.clear().await;
    }
}
