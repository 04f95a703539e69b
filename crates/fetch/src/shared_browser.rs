//! The one browser that a process's fetches share, and the bound on how many run at once.

use std::sync::Arc;
use std::time::Duration;

use followspot_browser::{Error, Result};
use followspot_chromium::{BrowserContext, LaunchOptions, NetworkOptions};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep};

/// Each has a renderer process of its own.
const MAX_CONCURRENT: usize = 8;
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_CHECK: Duration = Duration::from_secs(1);

static PERMITS: Semaphore = Semaphore::const_new(MAX_CONCURRENT);
/// The browser, and when it was last seen in use.
static BROWSER: Mutex<Option<(Arc<BrowserContext>, Instant)>> = Mutex::const_new(None);

/// Permits are given in the order of asking.
pub async fn acquire_permit() -> Option<SemaphorePermit<'static>> {
    PERMITS.acquire().await.ok()
}

/// The running browser, or a new one. It stays open for as long as the result is held.
pub async fn get() -> Result<Arc<BrowserContext>> {
    // A task of its own, so that a caller who gives up does not cancel the launch for the others.
    tokio::spawn(running_or_new()).await.unwrap_or(Err(Error::Disconnected))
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
        } else if used.elapsed() >= IDLE_TIMEOUT || !context.root().is_connected() {
            context.close().await;
            *shared = None;
            return;
        }
    }
}
