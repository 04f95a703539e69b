//! The one browser that a process's fetches share, and the bound on how many run at once.

use std::sync::Arc;
use std::time::Duration;

use followspot_chromium::{BrowserContext, LaunchOptions, NetworkOptions};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep};

use crate::error::{Error, Result};

/// Each has a renderer process of its own.
const MAX_AT_ONCE: usize = 8;
const IDLE: Duration = Duration::from_secs(10);
const IDLE_CHECK: Duration = Duration::from_secs(1);

static TURNS: Semaphore = Semaphore::const_new(MAX_AT_ONCE);
/// The browser, and when it was last seen in use.
static BROWSER: Mutex<Option<(Arc<BrowserContext>, Instant)>> = Mutex::const_new(None);

/// Waits for one of the places, which are given in the order of asking.
pub(super) async fn turn() -> Option<SemaphorePermit<'static>> {
    TURNS.acquire().await.ok()
}

/// The running browser, or a new one. It stays open for as long as the result is held.
pub(super) async fn browser() -> Result<Arc<BrowserContext>> {
    // A task of its own, so that a caller who gives up does not take the launch from the others.
    tokio::spawn(running_or_new()).await.unwrap_or(Err(Error::Gone))
}

async fn running_or_new() -> Result<Arc<BrowserContext>> {
    let mut shared = BROWSER.lock().await;
    if let Some((context, used)) = shared.as_mut().filter(|(context, _)| context.root().is_connected()) {
        *used = Instant::now();
        return Ok(context.clone());
    }
    if let Some((dead, _)) = shared.take() {
        dead.close().await;
    }
    let launch = LaunchOptions { prefer_shell: true, ..LaunchOptions::default() };
    let context = Arc::new(BrowserContext::launch(&launch, &NetworkOptions::default()).await?);
    *shared = Some((context.clone(), Instant::now()));
    tokio::spawn(close_when_idle(Arc::downgrade(&context)));
    Ok(context)
}

async fn close_when_idle(watched: std::sync::Weak<BrowserContext>) {
    loop {
        sleep(IDLE_CHECK).await;
        let mut shared = BROWSER.lock().await;
        let Some((context, used)) =
            shared.as_mut().filter(|(context, _)| Arc::as_ptr(context) == watched.as_ptr())
        else {
            return;
        };
        if Arc::strong_count(context) > 1 {
            *used = Instant::now();
        } else if used.elapsed() >= IDLE || !context.root().is_connected() {
            context.close().await;
            *shared = None;
            return;
        }
    }
}
