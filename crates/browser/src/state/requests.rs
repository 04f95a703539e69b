//! A tab's requests for data or code, and which of them are polls.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use tokio::time::Instant;

/// A page that starts requests without end is not waited for anyway.
const MAX_REQUESTS: usize = 500;
/// A URL that has been requested again this often, with no input in between, is being polled.
const POLL_REPEATS: u32 = 2;
/// A number this long in a URL is a timestamp or a cache buster.
const MIN_NONCE_DIGITS: usize = 10;
/// A body that nobody reads, or an event stream, never reports its end.
const BODY_TIMEOUT: Duration = Duration::from_millis(150);

#[derive(Debug, Clone, Copy)]
pub struct PendingRequest {
    pub sent: Instant,
    pub answered: Option<Instant>,
    pub is_poll: bool,
}

impl PendingRequest {
    /// When it is no longer worth waiting for; `None` until the server has answered.
    pub fn expires(&self) -> Option<Instant> {
        self.answered.map(|at| at + BODY_TIMEOUT)
    }
}

#[derive(Debug, Default)]
pub struct Requests {
    pub pending: HashMap<String, PendingRequest>,
    /// When the last to end was sent, and when it ended. Polls are left out.
    pub last_ended: Option<(Instant, Instant)>,
    pub last_input: Option<Instant>,
    /// By URL: when it was last requested, and how often in a row that was a repeat.
    history: HashMap<u64, (Instant, u32)>,
}

impl Requests {
    /// `url` is that of a `GET`. Other methods send different requests to one URL.
    pub(super) fn start(&mut self, id: String, url: Option<&str>, now: Instant) {
        if self.pending.len() >= MAX_REQUESTS {
            self.pending.clear();
        }
        let is_poll = url.is_some_and(|url| self.count_repeat(url, now) >= POLL_REPEATS);
        self.pending.insert(id, PendingRequest { sent: now, answered: None, is_poll });
    }

    fn count_repeat(&mut self, url: &str, now: Instant) -> u32 {
        if self.history.len() >= MAX_REQUESTS {
            self.history.clear();
        }
        let mut hasher = DefaultHasher::new();
        let runs = url.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.filter(|run| run.len() < MIN_NONCE_DIGITS || !run[0].is_ascii_digit())
            .for_each(|run| run.hash(&mut hasher));
        let entry = self.history.entry(hasher.finish()).and_modify(|(last, repeats)| {
            if self.last_input.is_none_or(|input| input < *last) {
                *repeats = repeats.saturating_add(1);
            } else if *repeats < POLL_REPEATS {
                *repeats = 0;
            }
            *last = now;
        });
        entry.or_insert((now, 0)).1
    }

    pub(super) fn end(&mut self, id: &str, now: Instant) {
        let ended = self.pending.remove(id).filter(|request| !request.is_poll);
        self.last_ended = ended.map(|request| (request.sent, now)).or(self.last_ended);
    }

    pub fn any_since(&self, since: Instant) -> bool {
        let ended = self.last_ended.map(|(sent, _)| sent);
        self.pending.values().map(|request| request.sent).chain(ended).any(|sent| sent >= since)
    }

    /// Whether any but a poll or a stream is under way.
    pub fn is_loading(&self, now: Instant) -> bool {
        self.pending.values().any(|request| !request.is_poll && request.expires().is_none_or(|at| at > now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the last request is a poll. A step is a URL, or "input".
    fn ends_in_poll(steps: &str) -> bool {
        let (mut requests, mut now) = (Requests::default(), Instant::now());
        for step in steps.split(' ') {
            now += Duration::from_secs(1);
            match step {
                "input" => requests.last_input = Some(now),
                url => requests.start("id".into(), Some(url), now),
            }
        }
        requests.pending["id"].is_poll
    }

    #[test]
    fn a_poll_repeats_its_url_without_input() {
        let cases = [
            ("/a /a", false),
            ("/a /a /a", true),
            ("/a /a /a input /a", true),
            ("/a input /a input /a input /a", false),
            ("/a /a input /a /a", false),
            ("/a?page=1 /a?page=2 /a?page=3", false),
            ("/a?_=1700000000001 /a?_=1700000000002 /a?_=1700000000003", true),
        ];
        for (steps, is_poll) in cases {
            assert_eq!(ends_in_poll(steps), is_poll, "{steps}");
        }
    }
}
