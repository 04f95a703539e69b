//! A new context with a blank tab, ready for one fetch.
//!
//! Starting its renderer is a third of a small fetch. So when a fetch in the shared browser ends,
//! one spare is started for the next, and is closed if none comes soon. It has shown no site's page.

use std::sync::Arc;
use std::time::Duration;

use followspot_chromium::BrowserContext;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::job::FetchSettings;
use super::response::Responses;
use super::settle::whole_markup;
use super::text::TextResponse;
use crate::driver::{Driver, Runtime};
use crate::error::Result;
use crate::hooks::NoHooks;
use crate::options::{DriverSettings, Timeouts};
use crate::secrets::Secrets;
use crate::tabs::TabId;
use crate::tracker::Observer;

const SPARE_LIFE: Duration = Duration::from_secs(3);

/// The spare, and the settings that its gate was made from.
static SPARE: Mutex<Option<(FetchSettings, JoinHandle<Result<Berth>>)>> = Mutex::new(None);

/// Dropping it ends its context.
pub(super) struct Berth {
    pub driver: Arc<Driver>,
    pub tab: TabId,
    pub responses: Arc<Responses>,
    pub texts: mpsc::Receiver<TextResponse>,
}

impl Berth {
    /// In the browser of `home`, with the masks and secrets of `owner`.
    pub async fn open(
        settings: &FetchSettings,
        home: &BrowserContext,
        owner: Option<&Driver>,
        script: Arc<str>,
    ) -> Result<Self> {
        let context = home.fetch_context(settings.policy()?).await?;
        // `settle` decides how long a page may go on parsing, by what it shows.
        let loading = u32::try_from(settings.timeout().as_millis() / 4).unwrap_or(u32::MAX).min(500);
        let settings = DriverSettings {
            mask_selectors: owner.and_then(|owner| owner.tracker.settings.mask_selectors.clone()),
            timeouts: Some(Timeouts { loading: Some(loading), ..Timeouts::default() }),
            ..DriverSettings::default()
        };
        let secrets = owner.map_or_else(Secrets::default, |owner| owner.secrets.redact_only());
        let runtime = Runtime { script, hooks: Arc::new(NoHooks) };
        let driver = Driver::in_context(context, settings, secrets, runtime, false).await?;

        let (sender, texts) = mpsc::channel(1);
        let responses = Arc::new(Responses::new(&driver, sender));
        driver.observe(&(responses.clone() as Arc<dyn Observer>));
        let tab = driver.open_tab(true).await?;
        Ok(Self { driver, tab, responses, texts })
    }

    /// The spare, if it was made for these settings and is still alive.
    pub async fn spare(settings: &FetchSettings) -> Option<Self> {
        let (_, opening) = SPARE.lock().take_if(|(made_for, _)| made_for == settings)?;
        let berth = opening.await.ok()?.ok()?;
        let alive = berth.driver.tracker.state().tab(berth.tab).is_some_and(|tab| !tab.crashed);
        alive.then_some(berth)
    }

    /// Starts a spare in the shared browser, unless there is one.
    pub fn keep_spare(settings: &FetchSettings, home: Arc<BrowserContext>, script: Arc<str>) {
        let mut spare = SPARE.lock();
        if spare.is_some() {
            return;
        }
        let wanted = settings.clone();
        let opening = tokio::spawn(async move {
            let berth = Self::open(&wanted, &home, None, script).await?;
            let is_waiting =
                SPARE.lock().as_ref().is_some_and(|(_, opening)| opening.id() == tokio::task::id());
            if is_waiting {
                berth.driver.tracker.top_world(berth.tab).await?.post("rehearse", (whole_markup().walk,));
            }
            Ok(berth)
        });
        let id = opening.id();
        *spare = Some((settings.clone(), opening));
        tokio::spawn(async move {
            sleep(SPARE_LIFE).await;
            let unused = SPARE.lock().take_if(|(_, opening)| opening.id() == id);
            if let Some((_, opening)) = unused {
                opening.abort();
            }
        });
    }
}
