//! A new browser context with a blank tab, ready for one fetch.
//!
//! Starting its renderer is a third of a small fetch. So when a fetch in the shared browser ends,
//! one spare is started for the next, and is closed if none comes soon. It has shown no site's page.

use std::sync::Arc;
use std::time::Duration;

use followspot_browser::Result;
use followspot_browser::files::Downloads;
use followspot_browser::hooks::Hooks;
use followspot_browser::options::{DriverSettings, Timeouts};
use followspot_browser::privacy::Privacy;
use followspot_browser::script::PageScripts;
use followspot_browser::secrets::Secrets;
use followspot_browser::state::TabId;
use followspot_browser::tabs::TabManager;
use followspot_chromium::BrowserContext;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::functions;
use crate::request::FetchSettings;
use crate::response::ResponseFilter;
use crate::settle::snapshot_options;
use crate::text::TextResponse;

const SPARE_TIMEOUT: Duration = Duration::from_secs(3);

/// The spare, and the settings that its proxy was made from.
static SPARE: Mutex<Option<(FetchSettings, JoinHandle<Result<FetchTab>>)>> = Mutex::new(None);

/// The driver whose browser, login, masks and secrets a fetch uses.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub manager: &'a TabManager,
    pub secrets: &'a Secrets,
}

/// Dropping it closes its context.
pub struct FetchTab {
    pub id: TabId,
    pub manager: Arc<TabManager>,
    pub privacy: Privacy,
    pub responses: Arc<ResponseFilter>,
    pub texts: mpsc::Receiver<TextResponse>,
}

impl FetchTab {
    /// In the browser of `parent`.
    pub async fn open(
        settings: &FetchSettings,
        parent: &BrowserContext,
        owner: Option<Owner<'_>>,
        scripts: PageScripts,
    ) -> Result<Self> {
        let context = parent.fetch_context(settings.policy()?).await?;
        // `settle` decides how long a page may go on parsing, by what it shows.
        let loading = u32::try_from(settings.timeout().as_millis() / 4).unwrap_or(u32::MAX).min(500);
        let settings = DriverSettings {
            mask_selectors: owner.and_then(|owner| owner.manager.settings.mask_selectors.clone()),
            timeouts: Some(Timeouts { loading: Some(loading), ..Timeouts::default() }),
            ..DriverSettings::default()
        };
        let privacy = Privacy::new(owner.map(|owner| owner.secrets.redact_only()).unwrap_or_default());
        let manager = TabManager::new(context, settings, Hooks::default(), scripts, false);
        manager.start().await?;
        // With no download settings, this denies them all.
        Downloads::start(&manager).await?;

        let (responses, texts) = ResponseFilter::start(&manager);
        Ok(Self { id: manager.open_tab().await?, manager, privacy, responses, texts })
    }

    /// The spare, if it was made for these settings and is still alive.
    pub async fn take_spare(settings: &FetchSettings) -> Option<Self> {
        let (_, opening) = SPARE.lock().take_if(|(made_for, _)| made_for == settings)?;
        let spare = opening.await.ok()?.ok()?;
        let alive = spare.manager.state().tab(spare.id).is_some_and(|tab| !tab.crashed);
        alive.then_some(spare)
    }

    /// Starts a spare in the shared browser, unless there is one.
    pub fn keep_spare(settings: &FetchSettings, browser: Arc<BrowserContext>, scripts: PageScripts) {
        let mut spare = SPARE.lock();
        if spare.is_some() {
            return;
        }
        let wanted = settings.clone();
        let opening = tokio::spawn(async move {
            let tab = Self::open(&wanted, &browser, None, scripts).await?;
            if SPARE.lock().as_ref().is_some_and(|(_, opening)| opening.id() == tokio::task::id()) {
                for context in tab.manager.script_contexts(|_| true) {
                    context.post(functions::warm_up(&snapshot_options(None).walk));
                }
            }
            Ok(tab)
        });
        let id = opening.id();
        *spare = Some((settings.clone(), opening));
        tokio::spawn(async move {
            sleep(SPARE_TIMEOUT).await;
            SPARE.lock().take_if(|(_, opening)| opening.id() == id).inspect(|(_, unused)| unused.abort());
        });
    }
}
