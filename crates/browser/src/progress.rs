//! One operation's deadline and cancellation.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::state::TabId;

/// [`crate::watchdog::supervise`] holds an operation to this.
pub struct Progress {
    pub deadline: Instant,
    pub timeout: Duration,
    pub cancel: CancellationToken,
    /// The operation sends input or captures, which a page takes only after its first paint.
    pub needs_paint: AtomicBool,
    /// The tab that it works in, and whether a crash or a hang there ends it.
    tab: Mutex<Option<(TabId, bool)>>,
}

impl Progress {
    pub fn new(timeout: Duration, cancel: CancellationToken) -> Self {
        Self {
            deadline: Instant::now() + timeout,
            timeout,
            cancel,
            needs_paint: false.into(),
            tab: None.into(),
        }
    }

    /// From now on the operation is about this tab. A navigation that is to revive it is not `supervised`.
    pub fn set_tab(&self, tab: TabId, supervised: bool) {
        *self.tab.lock() = Some((tab, supervised));
    }

    pub fn tab(&self) -> Option<TabId> {
        self.tab.lock().map(|(tab, _)| tab)
    }

    pub fn supervised_tab(&self) -> Option<TabId> {
        self.tab.lock().and_then(|(tab, supervised)| supervised.then_some(tab))
    }
}

/// Runs `operation` until it succeeds, up to `attempts` times, as long as its error passes `is_retried`.
pub async fn retry<T, E, F: Future<Output = Result<T, E>>>(
    attempts: u32,
    is_retried: impl Fn(&E) -> bool,
    mut operation: impl FnMut() -> F,
) -> Result<T, E> {
    for _ in 1..attempts {
        match operation().await {
            Err(error) if is_retried(&error) => {}
            result => return result,
        }
    }
    operation().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn retries_stop_at_success_at_another_error_and_at_the_limit() {
        let cases: [(&[Result<u8, &str>], _); 3] =
            [(&[Err("again"), Ok(1)], 2), (&[Err("again"), Err("fatal"), Ok(1)], 2), (&[Err("again"); 5], 3)];
        for (results, attempts) in cases {
            let (started, mut next) = (Instant::now(), results.iter().copied());
            let attempt = || {
                let result = next.next().unwrap();
                async move {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                    result
                }
            };
            assert_eq!(retry(3, |error| *error == "again", attempt).await, results[attempts - 1]);
            assert_eq!(started.elapsed().as_secs(), attempts as u64);
        }
    }
}
