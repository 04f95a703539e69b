//! When a page's content counts as settled. This is bookkeeping: nothing here sends a command.
//!
//! A page with nothing under way is ready at once. A live page always has something under way, so
//! each kind of work buys only so much time after the text last changed: the less there is to read,
//! the more.

use std::time::Duration;

use followspot_extract::LoadState;

/// Text that keeps growing, as in a live feed, is read as it stands after this.
const MAX_GROWTH: Duration = Duration::from_secs(4);
/// A smaller change in the amount of text is a clock or a counter.
const MIN_CHANGE: usize = 16;

/// What a page has under way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the page")]
pub(super) struct Work {
    /// Whether it has scripts, which may be waiting on something that cannot be seen.
    pub scripted: bool,
    /// The document itself is still arriving, or is about to send the browser on.
    pub arriving: bool,
    /// Data, code, styles or frames are on their way.
    pub requests: bool,
    /// The time until its next timer.
    pub timer: Option<Duration>,
    /// It changed while it was read, or has yet to fire `load`.
    pub stirring: bool,
}

impl Work {
    /// All that was under way at either of two moments.
    pub fn or(self, other: Self) -> Self {
        Self {
            scripted: self.scripted || other.scripted,
            arriving: self.arriving || other.arriving,
            requests: self.requests || other.requests,
            timer: self.timer.into_iter().chain(other.timer).min(),
            stirring: self.stirring || other.stirring,
        }
    }
}

/// How much there is to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A placeholder, or nothing.
    Shell,
    /// Something, but not what the selector asks for.
    Unmatched,
    /// Little, or a page with a placeholder in it.
    Partial,
    Full,
}

impl Stage {
    pub fn of(progress: LoadState, has_selector: bool) -> Self {
        match progress {
            LoadState { thin: true, placeholder: true, .. } | LoadState { empty: true, .. } => Self::Shell,
            LoadState { selected: false, .. } if has_selector => Self::Unmatched,
            LoadState { thin: true, .. } | LoadState { placeholder: true, .. } => Self::Partial,
            _ => Self::Full,
        }
    }

    /// How long the text may stand still for a request, for a timer, and for nothing that shows.
    fn patience(self) -> [Duration; 3] {
        let millis = match self {
            Self::Shell => [15_000, 5000, 3000],
            Self::Unmatched => [5000, 3000, 500],
            Self::Partial => [2500, 2000, 0],
            Self::Full => [1500, 1000, 0],
        };
        millis.map(Duration::from_millis)
    }
}

/// The history of one document's text. Times count from when it was first read.
#[derive(Default)]
pub(super) struct Patience {
    size: usize,
    changed: Duration,
    /// When it first had something to read.
    readable: Option<Duration>,
}

impl Patience {
    /// Starts the wait afresh, since we gave the page a reason to load more.
    pub fn renew(&mut self, now: Duration) {
        self.changed = now;
    }

    /// Takes in one reading, and says whether it is the last.
    pub fn is_settled(&mut self, now: Duration, stage: Stage, size: usize, work: Work) -> bool {
        if size.abs_diff(self.size) >= MIN_CHANGE {
            (self.size, self.changed) = (size, now);
        }
        let has_content = matches!(stage, Stage::Partial | Stage::Full);
        let growing_for =
            if has_content { now.saturating_sub(*self.readable.get_or_insert(now)) } else { Duration::ZERO };
        let still = now.saturating_sub(self.changed);
        let [for_requests, for_timers, for_nothing] = stage.patience();
        let waits = [
            work.arriving && still < for_requests.max(Duration::from_secs(3)),
            work.requests && still < for_requests,
            work.timer.is_some_and(|timer| still + timer < for_timers),
            work.stirring && still < for_timers / 2,
            work.scripted && still < for_nothing,
        ];
        !waits.contains(&true) || growing_for >= MAX_GROWTH * if work.arriving { 3 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a page is first called settled, if it is read every 100 ms.
    fn settles_at(stage: Stage, work: Work, size: impl Fn(usize) -> usize) -> usize {
        let mut patience = Patience::default();
        let settled =
            |&ms: &usize| patience.is_settled(Duration::from_millis(ms as u64), stage, size(ms), work);
        (0..60_000).step_by(100).find(settled).unwrap()
    }

    #[test]
    fn work_buys_time_by_how_little_there_is_to_read() {
        let scripted = Work { scripted: true, ..Work::default() };
        let timer = |ms| Work { timer: Some(Duration::from_millis(ms)), ..scripted };
        let cases = [
            (Stage::Full, scripted, 0),
            (Stage::Full, timer(60_000), 0),
            (Stage::Full, timer(100), 900),
            (Stage::Full, Work { requests: true, ..scripted }, 1500),
            (Stage::Shell, Work::default(), 0),
            (Stage::Shell, scripted, 3000),
            (Stage::Shell, Work { requests: true, ..scripted }, 15_000),
        ];
        for (stage, work, expected) in cases {
            assert_eq!(settles_at(stage, work, |_| 1000), expected, "{stage:?} {work:?}");
        }
    }

    #[test]
    fn growing_text_is_followed_but_not_for_ever() {
        let busy = Work { stirring: true, ..Work::default() };
        assert_eq!(settles_at(Stage::Full, busy, |ms| 1000 + ms % 300 / 100), 500);
        assert_eq!(settles_at(Stage::Full, busy, |ms| 1000 + ms.min(2000)), 2500);
        assert_eq!(settles_at(Stage::Full, busy, |ms| 1000 + ms), 4000);
    }
}
