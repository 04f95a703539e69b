//! Web fetch: one address in, its content out.
//!
//! Each fetch is a short-lived [`Driver`] on a browser context of its own, so it has its own cookies
//! and its own gate, and ending the context ends every page that it opened. `response` judges what
//! the server sends before the browser acts on it, `settle` waits for the content, and
//! `followspot_extract` writes it out.
//!
//! A fetch for a caller's driver copies that driver's login, and does not open a tab beside the
//! agent's. There it would have the driver's gate, which lets private addresses through.

mod berth;
mod error;
mod job;
mod output;
mod patience;
mod response;
mod settle;
mod shared;
mod text;

use std::sync::Arc;

use followspot_chromium::BrowserContext;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::call::Call;
use crate::driver::Driver;
use crate::error::Error;
use berth::Berth;
pub use error::FetchError;
use job::Mode;
pub use job::{FetchSettings, Job};
pub use output::FetchedPage;
use settle::Loaded;

/// Fetches in the browser of `owner`, with its login, or else in the shared browser. `script` is
/// the bundle of `injected/`.
pub async fn fetch(
    job: Job,
    owner: Option<Arc<Driver>>,
    script: Arc<str>,
    cancel: &CancellationToken,
) -> Result<FetchedPage, FetchError> {
    let work = async {
        let _turn = shared::turn().await;
        if let Some(owner) = &owner {
            if owner.tracker.state().gone {
                return Err(FetchError::BrowserGone);
            }
            return visit(&job, &owner.context, Some(owner), &script).await;
        }
        job.settings.policy()?.check_url(&job.url).map_err(Error::from)?;
        match visit_shared(&job, &script).await {
            // It may have died a moment before, or of another fetch's page.
            Err(FetchError::BrowserGone) => visit_shared(&job, &script).await,
            result => result,
        }
    };
    // A context that is dropped ends its context.
    cancel.run_until_cancelled(Box::pin(work)).await.unwrap_or(Err(Error::Cancelled.into()))
}

async fn visit_shared(job: &Job, script: &Arc<str>) -> Result<FetchedPage, FetchError> {
    let home = shared::browser().await?;
    let fetched = visit(job, &home, None, script).await;
    Berth::keep_spare(&job.settings, home, script.clone());
    fetched
}

async fn visit(
    job: &Job,
    home: &BrowserContext,
    owner: Option<&Driver>,
    script: &Arc<str>,
) -> Result<FetchedPage, FetchError> {
    let patience = job.settings.timeout();
    let deadline = Instant::now() + patience;
    let opening = timeout(patience, open(job, home, owner, script));
    let (mut berth, cookies) = opening.await.map_err(|_| Error::TimedOut)??;
    let driver = berth.driver.clone();

    let call = Call::new(&driver, deadline.saturating_duration_since(Instant::now()), true);
    let loaded = call.supervise(async { Ok(load(&call, &mut berth, job).await) }).await;
    let close = async {
        if let Some(cookies) = cookies {
            driver.context.return_cookies(home, cookies).await;
            // Its owner may look at the browser next, or leave it running.
            driver.close().await;
        } else {
            let closing = driver.clone();
            tokio::spawn(async move { closing.close().await });
        }
    };
    let write = async {
        let (loaded, job, secrets) = (loaded??, job.clone(), driver.secrets.literals());
        let written = tokio::task::spawn_blocking(move || output::write(&job, loaded, &secrets));
        written.await.unwrap_or_else(|_| Err(output::unreadable()))
    };
    tokio::join!(close, write).1
}

/// A berth for the job, and the cookies that it was lent.
async fn open(
    job: &Job,
    home: &BrowserContext,
    owner: Option<&Driver>,
    script: &Arc<str>,
) -> Result<(Berth, Option<Vec<followspot_chromium::Cookie>>), Error> {
    let spare = if owner.is_none() { Berth::spare(&job.settings).await } else { None };
    let berth = match spare {
        Some(spare) => spare,
        None => Berth::open(&job.settings, home, owner, script.clone()).await?,
    };
    let context = &berth.driver.context;
    context.policy().check_url(&job.url)?;
    let cookies = if owner.is_some() { Some(context.copy_login_from(home, &job.url).await?) } else { None };
    Ok((berth, cookies))
}

async fn load(call: &Call<'_>, berth: &mut Berth, job: &Job) -> Result<Loaded, FetchError> {
    let (tab, responses) = (berth.tab, &berth.responses);
    call.enter(tab, false);
    if let Mode::Selector(selector) = &job.mode {
        let world = call.tracker.top_world(tab).await?;
        if world.call::<Option<String>, _>("invalidSelector", ([selector],)).await?.is_some() {
            return Err(FetchError::Extraction("the selector is not valid CSS".into()));
        }
    }
    let mut page = Box::pin(async {
        responses.explain(call.go(tab, &job.url).await)?;
        settle::settle(call, tab, job, responses).await
    });
    // By reference, since dropping the navigation would stop the response that is being read.
    tokio::select! {
        loaded = &mut page => loaded,
        Some(response) = berth.texts.recv() => response.read(job).await,
    }
}
