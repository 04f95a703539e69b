//! Web fetch: a URL in, its content out.
//!
//! Each fetch gets a tab in a browser context of its own, so it has its own cookies and its own
//! proxy, and closing the context closes every page that it opened. `response` judges what the server
//! sends before the browser acts on it, `settle` waits for the content, and `output` extracts it.
//!
//! A fetch for a caller's driver copies that driver's login. A tab beside the agent's was turned
//! down: it would use the driver's proxy, which lets private addresses through.

mod error;
mod functions;
mod output;
mod request;
mod response;
mod settle;
mod shared_browser;
mod tab;
mod text;

use followspot_browser::navigation::{Destination, navigate};
use followspot_browser::progress::Progress;
use followspot_browser::script::PageScripts;
use followspot_browser::script::functions::invalid_selector;
use followspot_browser::tabs::Tab;
use followspot_browser::{Error, watchdog};
use followspot_chromium::{BrowserContext, Cookie};
use tokio::time::timeout_at;
use tokio_util::sync::CancellationToken;

pub use error::FetchError;
pub use output::FetchedPage;
use output::Loaded;
use request::Mode;
pub use request::{FetchRequest, FetchSettings};
use tab::FetchTab;
pub use tab::Owner;

/// Fetches in the browser of `owner`, with its login, or else in the shared browser.
pub async fn fetch(
    request: FetchRequest,
    owner: Option<Owner<'_>>,
    scripts: PageScripts,
    cancel: &CancellationToken,
) -> Result<FetchedPage, FetchError> {
    let work = async {
        let _permit = shared_browser::acquire_permit().await;
        if let Some(Owner { manager, .. }) = owner {
            if manager.state().is_disconnected() {
                return Err(FetchError::Disconnected);
            }
            return fetch_in(&request, &manager.context, owner, &scripts).await;
        }
        request.settings.policy()?.check_url(&request.url).map_err(Error::from)?;
        match fetch_shared(&request, &scripts).await {
            // The browser may have died a moment before, or because of another fetch's page.
            Err(FetchError::Disconnected) => fetch_shared(&request, &scripts).await,
            result => result,
        }
    };
    // Dropping the work closes its browser context.
    cancel.run_until_cancelled(Box::pin(work)).await.unwrap_or(Err(Error::Cancelled.into()))
}

async fn fetch_shared(request: &FetchRequest, scripts: &PageScripts) -> Result<FetchedPage, FetchError> {
    let browser = shared_browser::get().await?;
    let fetched = fetch_in(request, &browser, None, scripts).await;
    FetchTab::keep_spare(&request.settings, browser, scripts.clone());
    fetched
}

/// Fetches in a new context of the browser that `parent` belongs to.
async fn fetch_in(
    request: &FetchRequest,
    parent: &BrowserContext,
    owner: Option<Owner<'_>>,
    scripts: &PageScripts,
) -> Result<FetchedPage, FetchError> {
    let progress = Progress::new(request.settings.timeout(), CancellationToken::new());
    let opening = timeout_at(progress.deadline, open(request, parent, owner, scripts));
    let (mut tab, cookies) = opening.await.map_err(|_| Error::Timeout)??;
    let manager = tab.manager.clone();

    let loaded = watchdog::supervise(&manager, &progress, load(&mut tab, &progress, request)).await;
    // Whatever was under way fails when the browser or the renderer dies.
    let loaded =
        loaded.map_err(|error| match watchdog::explain(&manager.state(), &progress, Error::Interrupted) {
            cause if error == Error::Interrupted.into() => cause.into(),
            _ => error,
        });
    let close = async {
        if let Some(cookies) = cookies {
            manager.context.return_cookies(parent, cookies).await;
            // Its owner may look at the browser next, or leave it running.
            manager.close().await;
        } else {
            tokio::spawn(async move { manager.close().await });
        }
    };
    let finish = async {
        let (loaded, request, secrets) = (loaded?, request.clone(), tab.privacy.secrets.literals());
        let finished = tokio::task::spawn_blocking(move || output::finish(&request, loaded, &secrets));
        finished.await.unwrap_or_else(|_| Err(FetchError::unreadable()))
    };
    tokio::join!(close, finish).1
}

/// A tab for the request, and the cookies that were copied to it.
async fn open(
    request: &FetchRequest,
    parent: &BrowserContext,
    owner: Option<Owner<'_>>,
    scripts: &PageScripts,
) -> Result<(FetchTab, Option<Vec<Cookie>>), Error> {
    let spare = if owner.is_none() { FetchTab::take_spare(&request.settings).await } else { None };
    let tab = match spare {
        Some(spare) => spare,
        None => FetchTab::open(&request.settings, parent, owner, scripts.clone()).await?,
    };
    let context = &tab.manager.context;
    context.policy().check_url(&request.url)?;
    let cookies =
        if owner.is_some() { Some(context.copy_login_from(parent, &request.url).await?) } else { None };
    Ok((tab, cookies))
}

async fn load(
    fetch_tab: &mut FetchTab,
    progress: &Progress,
    request: &FetchRequest,
) -> Result<Loaded, FetchError> {
    let FetchTab { id, manager, privacy, responses, texts } = fetch_tab;
    let tab = Tab { id: *id, manager, progress };
    progress.set_tab(tab.id, true);
    if let Mode::Selector(selector) = &request.mode
        && tab.script_context().await?.call(invalid_selector(std::slice::from_ref(selector))).await?.is_some()
    {
        return Err(FetchError::Extraction("the selector is not valid CSS".into()));
    }
    let mut page = Box::pin(async {
        responses.check(navigate(tab, &Destination::Url(request.url.clone())).await)?;
        settle::settle(tab, privacy, request, responses).await
    });
    // By reference, since dropping the navigation would stop the response that is being read.
    tokio::select! {
        loaded = &mut page => loaded,
        Some(response) = texts.recv() => response.read(request).await,
    }
}
