//! The wait after an input, and the report of what changed.
//!
//! The page's own queued tasks are awaited, and then whatever they have started: a navigation, a
//! window, a request, an animation, a timer. Clocks and pollers are not waited for. Only when nothing
//! at all has changed is there a short idle wait, for work that cannot be seen.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::input::keyboard::Ack;
use followspot_browser::navigation::{self, NavigationResult};
use followspot_browser::script::functions::TimerScope;
use followspot_browser::script::{PageCall, ScriptContext, functions};
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::state::{Frame, Navigation, NavigationFailure, Notice, PendingRequest, State, TabId};
use followspot_browser::tabs::Tab;
use followspot_page::facts::Extent;
use followspot_page::input::{InputEffects, PressResult};
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views::display_url;
use followspot_text::vocabulary::BUSY_TEXT;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::comparison::Baseline;
use super::describe_page;
use crate::call::Call;
use crate::outcome::{Changes, Error, PageSource, Result};

/// The longest wait for the requests, animations and timers that an input starts.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a page that has not reacted gets to do so from a frame callback, a worker or a socket.
const IDLE_WAIT: Duration = Duration::from_millis(120);
/// A timer that is set for longer is a timeout of some kind, not a debounce.
const MAX_TIMER_MS: u32 = 1000;
/// How long timers are waited for once the page has reacted. Later ones tend to undo that, as a toast's does.
const FOLLOW_UP_TIMEOUT: Duration = Duration::from_millis(100);
const POPUP_TIMEOUT: Duration = Duration::from_secs(1);
const ANIMATION_TIMEOUT_MS: u32 = 700;

/// From just before an input until the page has settled.
pub struct Action<'a> {
    call: &'a Call<'a>,
    tab: Tab<'a>,
    /// Of the document that takes the input.
    context: Arc<ScriptContext>,
    /// A control that the command checks afterwards.
    pub checked: Option<NodeId>,
    /// How long to wait for a change when none is seen at once.
    pub idle_wait: Duration,
    before: Option<Baseline>,
    started: Instant,
    /// When the page had run the tasks that the input queued.
    handled: Option<Instant>,
    /// Each frame's commits and navigation from before the input.
    frames: HashMap<String, (u32, Navigation)>,
    url: String,
    windows: u32,
    newest_tab: Option<TabId>,
}

pub struct Settled {
    pub press_result: PressResult,
    /// No DOM mutation and no request since the input.
    pub is_inert: bool,
    /// The viewport afterwards, unless the tab has gone on to another document.
    pub after: Option<Snapshot>,
    pub changes: Changes,
}

struct Observation {
    effects: InputEffects,
    /// When the first timer that goes back to the input is due.
    next_timer: Option<Instant>,
    after: Option<Snapshot>,
}

impl<'a> Action<'a> {
    /// `before` must come from a walk that began the watch for DOM changes.
    pub fn begin(
        call: &'a Call<'a>,
        tab: Tab<'a>,
        context: Arc<ScriptContext>,
        before: &Snapshot,
        edited: Option<NodeId>,
    ) -> Self {
        let before = call.reveals.then(|| Baseline::new(before, &mut call.driver.refs.lock(), edited));
        let (mut state, started) = (tab.manager.state(), Instant::now());
        state.popups.last_input = Some(started);
        let windows = state.tab_mut(tab.id).map_or(0, |tab| {
            (tab.input.read_from, tab.requests.last_input) = (None, Some(started));
            tab.windows
        });
        let frames = state
            .frames_in(tab.id)
            .map(|frame| (frame.id.clone(), (frame.commits, frame.navigation.clone())))
            .collect();
        let url = state.top(tab.id).map(|top| top.url.clone()).unwrap_or_default();
        let newest_tab = state.tabs().last().map(|tab| tab.id);
        Self {
            call,
            tab,
            context,
            checked: edited,
            idle_wait: IDLE_WAIT,
            before,
            started,
            handled: None,
            frames,
            url,
            windows,
            newest_tab,
        }
    }

    /// An action on the tab as a whole, and the viewport before it.
    pub async fn on_tab(call: &'a Call<'a>, tab: Tab<'a>) -> Result<(Self, Snapshot)> {
        let options = SnapshotOptions { focus: true, watch: true, ..SnapshotOptions::of(Extent::Viewport) };
        let before = call.snapshot_when_loaded(tab, &options).await?;
        Ok((Self::begin(call, tab, tab.script_context().await?, &before, None), before))
    }

    /// Whether the frame has started or finished a navigation since the input.
    fn has_navigated(&self, state: &State, id: &str) -> bool {
        match (state.frame(id), self.frames.get(id)) {
            (Some(frame), Some((commits, navigation))) => {
                frame.commits != *commits
                    || (frame.navigation != Navigation::Idle && frame.navigation != *navigation)
            }
            (now, _) => now.is_none(),
        }
    }

    /// `None` if the input's document, or one above it, starts to navigate first. Commands then go unanswered.
    async fn unless_leaving<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let is_leaving =
            |state: &State| state.frame_path(&self.context.frame).any(|id| self.has_navigated(state, id));
        tokio::select! {
            biased;
            () = self.tab.manager.wait_for(is_leaving) => None,
            result = work => Some(result),
        }
    }

    /// Waits for the page to have handled an input, unless that has taken the page away.
    pub async fn deliver(&self, ack: impl Into<Option<Ack>>) -> Result<()> {
        let Some(ack) = ack.into() else { return Ok(()) };
        self.call.set_input_sent(true);
        match self.unless_leaving(ack).await.map(|result| result.map_err(BrowserError::from)) {
            None | Some(Ok(_) | Err(BrowserError::Interrupted)) => Ok(()),
            Some(Err(error)) => Err(error.into()),
        }
    }

    fn options(&self, discover: bool) -> SnapshotOptions {
        let mut options = SnapshotOptions::viewport_and(self.checked);
        options.walk.drawn_state = self.before.is_some();
        SnapshotOptions { focus: true, discover, deferred: !discover, ..options }
    }

    /// The page once its queued tasks have run; nothing if it is leaving.
    async fn observe(&self) -> Result<Option<Observation>> {
        let in_top = self.tab.top(|top| top.id == self.context.frame).unwrap_or(false);
        let both = || async {
            let effects = self.context.call(functions::input_effects(&BUSY_TEXT).deferred(true));
            let timer =
                self.context.call(functions::next_timer(TimerScope::Action, MAX_TIMER_MS).deferred(true));
            let effects = async {
                let (effects, timer) = (effects.await?, timer.await?);
                Ok::<_, Error>((effects, timer.map(|ms| Instant::now() + Duration::from_millis(ms.into()))))
            };
            let is_wanted = self.call.reveals || self.checked.is_some();
            let snapshot = async {
                if is_wanted {
                    self.call.snapshot(self.tab, self.options(false)).await.map(Some)
                } else {
                    Ok(None)
                }
            };
            let ((effects, next_timer), after) =
                if in_top { tokio::try_join!(effects, snapshot)? } else { (effects.await?, snapshot.await?) };
            Ok(Observation { effects, next_timer, after })
        };
        // Stopping a script that hangs can stop ours too.
        let is_retried = |error: &Error| matches!(error, Error::Browser(BrowserError::Protocol(_)));
        match self.unless_leaving(followspot_browser::progress::retry(2, is_retried, both)).await {
            Some(Err(Error::Browser(BrowserError::Interrupted))) => Ok(None),
            result => result.transpose(),
        }
    }

    /// When the wait for the input's own requests next needs a look; `None` if there are none.
    fn requests_due(&self, state: &State) -> Option<Instant> {
        // A button may fetch what the page also polls.
        let is_own = |request: &&PendingRequest| {
            request.sent >= self.started
                && (!request.is_poll || self.handled.is_none_or(|at| request.sent <= at))
        };
        let requests = state.tab(self.tab.id)?.requests.pending.values().filter(is_own);
        let ends = requests.map(|request| request.expires().unwrap_or(self.started + SETTLE_TIMEOUT * 100));
        ends.filter(|end| *end > Instant::now()).max()
    }

    /// Waits for the requests and frames that the input has started. Says whether there were any since `seen`.
    async fn wait_for_network(&self, until: Instant, seen: &mut Instant) -> bool {
        let manager = self.tab.manager;
        let last_ended = self.tab.get(|tab| tab.requests.last_ended).ok().flatten();
        let mut waited = last_ended.is_some_and(|(sent, ended)| sent >= self.started && ended > *seen);
        while let Some(due) = { self.requests_due(&manager.state()) } {
            waited = true;
            let changed =
                self.unless_leaving(manager.wait_for(|state| self.requests_due(state) != Some(due)));
            if timeout_at(due.min(until), changed).await == Ok(None) || Instant::now() >= until {
                break;
            }
        }
        let loading: Vec<_> = {
            let state = manager.state();
            let is_loading = |frame: &&Frame| {
                frame.parent.is_some() && (frame.document.parsing || frame.navigation != Navigation::Idle)
            };
            let frames = state.frames_in(self.tab.id).filter(is_loading).map(|frame| frame.id.clone());
            frames.filter(|id| !self.frames.contains_key(id) || self.has_navigated(&state, id)).collect()
        };
        for frame in &loading {
            let _ = timeout_at(until, navigation::wait_for_frame(self.tab, frame)).await;
        }
        *seen = Instant::now();
        waited || !loading.is_empty()
    }

    fn changes(&self, after: Option<&Snapshot>) -> Changes {
        let compared = after.zip(self.before.as_ref());
        let compared =
            compared.map(|(after, before)| before.compare(after, &mut self.call.driver.refs.lock()));
        let url = self
            .tab
            .top(|top| display_url(&top.url))
            .ok()
            .filter(|url| self.call.reveals && *url != display_url(&self.url));
        let pending_requests = self.requests_due(&self.tab.manager.state()).is_some();
        Changes {
            url: url.map(|url| self.call.redact(&url)),
            pending_requests,
            ..compared.unwrap_or_default()
        }
    }

    async fn wait_in_page<T>(&self, call: PageCall<T>) {
        self.unless_leaving(self.context.call(call)).await;
    }

    /// Waits for the page to settle.
    pub async fn finish(mut self) -> Result<Settled> {
        self.call.set_input_sent(true);
        let until =
            (Instant::now() + SETTLE_TIMEOUT).min(self.call.progress.deadline - Duration::from_millis(200));
        let (idle_until, mut seen, mut animated, mut press_result) =
            (Instant::now() + self.idle_wait, self.started, false, None);
        while let Some(Observation { effects, next_timer, mut after }) = self.observe().await? {
            let handled = *self.handled.get_or_insert_with(Instant::now);
            let press_result = *press_result.get_or_insert(effects.press_result);
            let is_inert = effects.mutations == 0
                && self.tab.get(|tab| !tab.requests.any_since(self.started)).unwrap_or(true);
            if press_result == PressResult::Intercepted {
                return Ok(Settled { press_result, is_inert, after: None, changes: Changes::default() });
            }
            if let Some(popup) = self.popup().await {
                let failed = |error| Changes { page: Some(Err(Box::new(error))), ..Changes::default() };
                let changes = describe_page(self.call, popup, PageSource::Popup).await.unwrap_or_else(failed);
                return Ok(Settled { press_result: PressResult::Hit, is_inert, after, changes });
            }
            let in_time = Instant::now() < until;
            if in_time && self.wait_for_network(until, &mut seen).await {
                continue;
            }
            if in_time && effects.animating && after.is_some() && !std::mem::replace(&mut animated, true) {
                self.wait_in_page(functions::wait_for_animations(ANIMATION_TIMEOUT_MS, &BUSY_TEXT)).await;
                continue;
            }
            // A click that changes the page may also have given listeners to elements that were there.
            let may_listen = effects.added_elements || (effects.mutations > 0 && self.idle_wait >= IDLE_WAIT);
            if may_listen && self.call.reveals {
                let Some(discovered) =
                    self.unless_leaving(self.call.snapshot(self.tab, self.options(true))).await
                else {
                    break;
                };
                after = discovered.ok().or(after);
            }
            let changes = self.changes(after.as_ref());
            let is_new = |notice: &Notice| !matches!(notice, Notice::UploadChanges(_));
            let has_reacted =
                changes.viewport.is_some() || self.tab.manager.state().notices.iter().any(is_new);
            // A new value often shows at once, and what it leads to only after a debounce.
            let timers_until =
                if has_reacted && !effects.edited { handled + FOLLOW_UP_TIMEOUT } else { until };
            let is_awaited = |due: &Instant| self.call.reveals && *due < timers_until.min(until);
            if let Some(due) = next_timer.filter(is_awaited) {
                self.unless_leaving(sleep_until(due)).await;
                animated = false;
                continue;
            }
            let left = idle_until.saturating_duration_since(Instant::now());
            if has_reacted || !self.call.reveals || left.is_zero() {
                return Ok(Settled { press_result, is_inert, after, changes });
            }
            self.wait_in_page(functions::next_mutation(left.subsec_millis() + 1, effects.mutations)).await;
        }
        self.finish_navigation().await
    }

    /// The same for an upload, whose result has no room for changes. They come with the next answer.
    pub async fn finish_upload(self) {
        let (call, tab) = (self.call, self.tab);
        // Reading a file shows as neither a timer nor a request.
        self.wait_in_page(functions::next_mutation(IDLE_WAIT.subsec_millis(), 0)).await;
        let Ok(Settled { mut changes, .. }) = self.finish().await else { return };
        // It would be out of date by then.
        changes.pending_requests = false;
        if !changes.is_empty() {
            let report = call.driver.phrases.changes(&changes);
            let fits_in_read = report.len() < tab.manager.settings.max_read_chars() / 2;
            tab.notify(Notice::UploadChanges(fits_in_read.then_some(report)));
        }
    }

    /// The tab that the input has opened, once it has loaded.
    async fn popup(&self) -> Option<Tab<'a>> {
        let manager = self.tab.manager;
        let opened = |state: &State| state.active().filter(|active| Some(*active) > self.newest_tab);
        let is_expected = self.tab.get(|tab| tab.windows != self.windows).ok()?;
        let id = if is_expected {
            timeout(POPUP_TIMEOUT, manager.until(opened)).await.ok()?
        } else {
            opened(&manager.state())?
        };
        let popup = Tab { id, ..self.tab };
        let until = |condition: fn(&Frame) -> bool| {
            manager.wait_for(move |state| state.top(id).is_none_or(condition))
        };
        // It is attached while still empty. One that is opened with no URL stays so.
        let has_begun =
            until(|top| top.commits > 0 || top.navigation != Navigation::Idle || top.failure.is_some());
        let _ = timeout(POPUP_TIMEOUT / 2, has_begun).await;
        let _ = timeout_at(
            self.call.progress.deadline - Duration::from_millis(500),
            navigation::wait_for_load(popup),
        )
        .await;
        // A download aborts the load first and is announced after; closing the tab in between would lose it.
        let _ = timeout(
            POPUP_TIMEOUT,
            until(|top| top.commits > 0 || !matches!(top.failure, Some(NavigationFailure::Network(_)))),
        )
        .await;
        // A link to a download, or to a refused URL, leaves an empty tab that a person would not want.
        let is_empty = |top: &Frame| {
            (top.commits == 0 && top.failure.is_some()) || top.failure == Some(NavigationFailure::ExternalUrl)
        };
        if popup.top(is_empty).ok()? {
            manager.close_tab(id);
            return None;
        }
        self.call.progress.set_tab(id, true);
        Some(popup)
    }

    /// The input's document has navigated, or tried to, or its tab has closed.
    async fn finish_navigation(self) -> Result<Settled> {
        let (call, tab) = (self.call, self.tab);
        let mut settled = Settled {
            press_result: PressResult::Hit,
            is_inert: false,
            after: None,
            changes: Changes::default(),
        };
        let Ok(top) = tab.top(|top| top.id.clone()) else { return Ok(settled) };
        let path: Vec<_> = tab.manager.state().frame_path(&self.context.frame).map(str::to_owned).collect();
        let loading = async {
            for frame in path.iter().filter(|frame| **frame != top).chain([&top]) {
                navigation::wait_for_frame(tab, frame).await;
            }
        };
        navigation::stopping_if_dropped(tab, loading).await;
        let commits = self.frames.get(&top).map_or(0, |(commits, _)| *commits);
        match tab.top(|top| top.commits != commits) {
            Ok(true) => match navigation::result_since(tab, commits) {
                Ok(NavigationResult::Page) => {
                    settled.changes = describe_page(call, tab, PageSource::Navigation).await?;
                }
                Ok(_) => {}
                Err(error) => {
                    navigation::leave_error_page(tab).await;
                    return Err(error.into());
                }
            },
            Ok(false) => {
                let after = call.snapshot_when_loaded(tab, &self.options(true)).await?;
                (settled.changes, settled.after) = (self.changes(Some(&after)), Some(after));
            }
            Err(_) => {}
        }
        Ok(settled)
    }
}
