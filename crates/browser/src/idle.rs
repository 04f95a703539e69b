//! The idle wait: decides when a new page's content has settled.
//!
//! A page with no pending work is ready at once. A live page always has some, so each kind of work is
//! waited for only so long after the text last changed. The less there is to read, the longer.

use std::time::Duration;

use crate::Result;
use crate::script::ScriptContext;
use crate::script::functions::{self, TimerScope};

/// Text that keeps growing, as in a live feed, is read as it stands after this.
const MAX_GROWTH: Duration = Duration::from_secs(4);
/// A smaller change in the amount of text is a clock or a counter.
const MIN_CHANGE: usize = 16;
const MIN_PAUSE: Duration = Duration::from_millis(25);
const MAX_PAUSE: Duration = Duration::from_millis(250);
/// A timer that is set for longer than this is never waited for.
const MAX_TIMER_MS: u32 = 60_000;

/// The pause before the next sample. The page gets at least as much of its thread as a sample `cost`.
pub fn pause(waited: Duration, cost: Duration) -> Duration {
    (waited / 4).clamp(MIN_PAUSE, MAX_PAUSE).max(cost)
}

/// Asks at once for the time until the document's next timer.
pub fn next_timer(
    context: &ScriptContext,
    scope: TimerScope,
) -> impl Future<Output = Result<Option<Duration>>> + use<> {
    let reply = context.call(functions::next_timer(scope, MAX_TIMER_MS));
    async { Ok(reply.await?.map(|ms| Duration::from_millis(ms.into()))) }
}

/// What a page is still doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the page")]
pub struct PendingWork {
    /// Whether it has scripts, which may be waiting on something that cannot be seen.
    pub scripted: bool,
    /// The document itself is still loading, or is about to redirect.
    pub loading: bool,
    /// Data, code, styles or frames are on their way.
    pub requests: bool,
    /// The time until its next timer.
    pub timer: Option<Duration>,
    /// It changed while it was read, or has yet to fire `load`.
    pub mutating: bool,
}

impl PendingWork {
    /// All that was pending at either of two moments.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            scripted: self.scripted || other.scripted,
            loading: self.loading || other.loading,
            requests: self.requests || other.requests,
            timer: self.timer.into_iter().chain(other.timer).min(),
            mutating: self.mutating || other.mutating,
        }
    }
}

/// How much there is to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContentLevel {
    /// A placeholder, or nothing.
    Empty,
    /// Something, but not what the selector asks for.
    Unmatched,
    /// Little, or a page with a placeholder in it.
    Partial,
    Full,
}

impl ContentLevel {
    /// How long the text may stay unchanged while a request is pending, a timer is, or neither is.
    fn timeouts(self) -> [Duration; 3] {
        let millis = match self {
            Self::Empty => [15_000, 5000, 3000],
            Self::Unmatched => [5000, 3000, 500],
            Self::Partial => [2500, 2000, 0],
            Self::Full => [1500, 1000, 0],
        };
        millis.map(Duration::from_millis)
    }
}

/// The history of one document's text. Times count from when it was first read.
#[derive(Default)]
pub struct IdleWait {
    size: usize,
    changed: Duration,
    /// When it first had something to read.
    readable: Option<Duration>,
}

impl IdleWait {
    /// Starts the wait afresh, since we gave the page a reason to load more.
    pub fn restart(&mut self, now: Duration) {
        self.changed = now;
    }

    /// Takes in one sample, and returns whether it is the last.
    pub fn is_settled(&mut self, now: Duration, level: ContentLevel, size: usize, work: PendingWork) -> bool {
        if size.abs_diff(self.size) >= MIN_CHANGE {
            (self.size, self.changed) = (size, now);
        }
        let has_content = matches!(level, ContentLevel::Partial | ContentLevel::Full);
        let growing_for =
            if has_content { now.saturating_sub(*self.readable.get_or_insert(now)) } else { Duration::ZERO };
        let unchanged = now.saturating_sub(self.changed);
        let [for_requests, for_timers, for_scripts] = level.timeouts();
        let waits = [
            work.loading && unchanged < for_requests.max(Duration::from_secs(3)),
            work.requests && unchanged < for_requests,
            work.timer.is_some_and(|timer| unchanged + timer < for_timers),
            work.mutating && unchanged < for_timers / 2,
            work.scripted && unchanged < for_scripts,
        ];
        !waits.contains(&true) || growing_for >= MAX_GROWTH * if work.loading { 3 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a page is first called settled, if it is read every 100 ms.
    fn settles_at(level: ContentLevel, work: PendingWork, size: impl Fn(usize) -> usize) -> usize {
        let mut idle = IdleWait::default();
        let settled = |&ms: &usize| idle.is_settled(Duration::from_millis(ms as u64), level, size(ms), work);
        (0..60_000).step_by(100).find(settled).unwrap()
    }

    #[test]
    fn the_idle_wait_is_longer_the_less_there_is_to_read() {
        let scripted = PendingWork { scripted: true, ..PendingWork::default() };
        let timer = |ms| PendingWork { timer: Some(Duration::from_millis(ms)), ..scripted };
        let cases = [
            (ContentLevel::Full, scripted, 0),
            (ContentLevel::Full, timer(60_000), 0),
            (ContentLevel::Full, timer(100), 900),
            (ContentLevel::Full, PendingWork { requests: true, ..scripted }, 1500),
            (ContentLevel::Empty, PendingWork::default(), 0),
            (ContentLevel::Empty, scripted, 3000),
            (ContentLevel::Empty, PendingWork { requests: true, ..scripted }, 15_000),
        ];
        for (level, work, expected) in cases {
            assert_eq!(settles_at(level, work, |_| 1000), expected, "{level:?} {work:?}");
        }
    }

    #[test]
    fn growing_text_is_followed_but_not_for_ever() {
        let busy = PendingWork { mutating: true, ..PendingWork::default() };
        assert_eq!(settles_at(ContentLevel::Full, busy, |ms| 1000 + ms % 300 / 100), 500);
        assert_eq!(settles_at(ContentLevel::Full, busy, |ms| 1000 + ms.min(2000)), 2500);
        assert_eq!(settles_at(ContentLevel::Full, busy, |ms| 1000 + ms), 4000);
    }
}
