//! What follows an input: waiting for the page to react, and saying what changed.
//!
//! There is no fixed sleep. The page's own queued tasks are awaited, and then whatever they have
//! visibly started: a navigation, a window, a request, an animation. Only when nothing at all has
//! changed is there a short wait for a timer.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_page::facts::Extent;
use followspot_page::input::{InputEffects, PressResult};
use followspot_page::model_text::note;
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views::{ViewportOutline, display_url};
use serde::de::IgnoredAny;
use tokio::time::{Instant, timeout, timeout_at};

use crate::answer::Outcome;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::keyboard::Ack;
use crate::loading::{Arrival, StopOnDrop};
use crate::tabs::{Frame, Navigation, Setback, State, TabId};
use crate::walk::Pass;
use crate::world::World;

/// The longest wait for the requests and animations that an input starts.
const SETTLE: Duration = Duration::from_secs(2);
/// How long a page that has not reacted gets to do so from a timer.
pub(crate) const LINGER: Duration = Duration::from_millis(120);
/// A body that nobody reads, or an event stream, never reports its end.
const BODY_PATIENCE: Duration = Duration::from_millis(150);
const POPUP_PATIENCE: Duration = Duration::from_secs(1);
const ANIMATION_MS: u64 = 700;

pub(crate) struct Action<'a> {
    call: &'a Call<'a>,
    tab: TabId,
    /// The document that takes the input.
    world: Arc<World>,
    /// A control that the member checks afterwards.
    pub subject: Option<NodeId>,
    /// The member says in words what that control now holds.
    quiet: bool,
    /// How long to wait for a change when none is seen at once.
    pub linger: Duration,
    before: Option<ViewportOutline>,
    started: Instant,
    /// Each frame's commits and navigation from before the input.
    frames: HashMap<String, (u32, Navigation)>,
    url: String,
    windows: u32,
    newest_tab: Option<TabId>,
}

impl<'a> Action<'a> {
    /// Notes how things stand. `before` must come from a walk that began the watch for changes.
    pub fn begin(
        call: &'a Call<'a>,
        tab: TabId,
        world: Arc<World>,
        before: &Snapshot,
        quiet: Option<NodeId>,
    ) -> Self {
        let before = call.reveals.then(|| ViewportOutline::new(before, &mut call.driver.refs.lock(), quiet));
        let mut state = call.tracker.state();
        let started = Instant::now();
        state.last_input = Some(started);
        let windows = state.tab_mut(tab).map_or(0, |tab| {
            tab.resume = None;
            tab.windows
        });
        let frames = state.frames.iter().filter(|(_, frame)| frame.tab == tab);
        Self {
            call,
            tab,
            world,
            subject: quiet,
            quiet: quiet.is_some(),
            linger: LINGER,
            before,
            started,
            frames: frames
                .map(|(id, frame)| (id.clone(), (frame.commits, frame.navigation.clone())))
                .collect(),
            url: state.top(tab).map(|top| top.url.clone()).unwrap_or_default(),
            windows,
            newest_tab: state.tabs.last().map(|tab| tab.id),
        }
    }

    /// An action on the tab as a whole.
    pub async fn on_tab(call: &'a Call<'a>, tab: TabId) -> Result<(Self, Snapshot)> {
        let pass = Pass { focus: true, begin: true, ..Pass::of(Extent::Viewport) };
        let snapshot = call.look_when_loaded(tab, &pass).await?;
        Ok((Self::begin(call, tab, call.tracker.top_world(tab).await?, &snapshot, None), snapshot))
    }

    /// Whether the frame has started or finished a navigation since the input.
    fn has_moved(&self, state: &State, id: &str) -> bool {
        match (state.frames.get(id), self.frames.get(id)) {
            (Some(frame), Some((commits, navigation))) => {
                frame.commits != *commits
                    || (frame.navigation != Navigation::Idle && frame.navigation != *navigation)
            }
            (now, _) => now.is_none(),
        }
    }

    /// Resolves when the input's document, or one above it, is on its way out. Commands then go unanswered.
    async fn departure(&self) {
        self.call
            .tracker
            .until(|state| state.lineage(&self.world.frame).any(|id| self.has_moved(state, id)).then_some(()))
            .await;
    }

    /// Waits for the page to have handled an input, unless that has taken the page away.
    pub async fn deliver(&self, ack: impl Into<Option<Ack>>) -> Result<()> {
        let Some(ack) = ack.into() else { return Ok(()) };
        self.call.input_sent.store(true, Ordering::Relaxed);
        tokio::select! {
            biased;
            result = ack => match result.map_err(Error::from) {
                Ok(_) | Err(Error::Interrupted) => Ok(()),
                Err(error) => Err(error),
            },
            () = self.departure() => Ok(()),
        }
    }

    fn pass(&self) -> Pass {
        Pass {
            include: self.subject.into_iter().collect(),
            focus: true,
            later: true,
            ..Pass::of(Extent::Viewport)
        }
    }

    /// The page's reaction and the screen, once its queued tasks have run; nothing if it is leaving.
    async fn observe(&self) -> Result<Option<(InputEffects, Option<Snapshot>)>> {
        let in_top = self.call.tracker.state().lineage(&self.world.frame).count() == 1;
        let effects = self.world.call_later::<InputEffects, _>("inputEffects", ());
        let wanted = self.call.reveals || self.subject.is_some();
        let look = || async {
            if wanted { self.call.look(self.tab, self.pass()).await.map(Some) } else { Ok(None) }
        };
        let both = async {
            if in_top { tokio::try_join!(effects, look()) } else { Ok((effects.await?, look().await?)) }
        };
        tokio::select! {
            biased;
            () = self.departure() => Ok(None),
            result = both => match result {
                Err(Error::Interrupted | Error::Browser(_)) => Ok(None),
                other => other.map(Some),
            },
        }
    }

    fn sent_requests(&self) -> bool {
        self.call.tracker.state().tab(self.tab).is_some_and(|tab| {
            let ended = tab.last_response.map(|(sent, _)| sent);
            tab.requests.values().map(|request| request.sent).chain(ended).any(|sent| sent >= self.started)
        })
    }

    /// When the wait for the input's own requests next needs a look; `None` if there are none.
    fn awaited(&self, state: &State) -> Option<Instant> {
        let requests = state.tab(self.tab)?.requests.values().filter(|request| request.sent >= self.started);
        let ends = requests
            .map(|request| request.answered.map_or(self.started + SETTLE * 100, |at| at + BODY_PATIENCE));
        ends.filter(|end| *end > Instant::now()).max()
    }

    /// Waits for the requests and frames that the input has set going. Says whether there were any.
    async fn await_traffic(&self, until: Instant, seen: &mut Instant) -> bool {
        let tracker = self.call.tracker;
        let mut waited = tracker
            .state()
            .tab(self.tab)
            .and_then(|tab| tab.last_response)
            .is_some_and(|(sent, ended)| sent >= self.started && ended > *seen);
        while let Some(end) = {
            let state = tracker.state();
            self.awaited(&state)
        } {
            waited = true;
            let changed = tracker.until(|state| {
                (self.awaited(state) != Some(end) || self.has_moved(state, &self.world.frame)).then_some(())
            });
            let _ = timeout_at(end.min(until), changed).await;
            if Instant::now() >= until || self.has_moved(&tracker.state(), &self.world.frame) {
                break;
            }
        }
        let loading: Vec<_> = {
            let state = tracker.state();
            let frames =
                state.frames.iter().filter(|(_, frame)| frame.tab == self.tab && frame.parent.is_some());
            let frames = frames.filter(|(_, frame)| !frame.parsed || frame.navigation != Navigation::Idle);
            frames
                .map(|(id, _)| id.clone())
                .filter(|id| !self.frames.contains_key(id) || self.has_moved(&state, id))
                .collect()
        };
        for frame in &loading {
            let _ = timeout_at(until, self.call.await_frame(frame)).await;
        }
        *seen = Instant::now();
        waited || !loading.is_empty()
    }

    fn diff(&self, after: Option<&Snapshot>) -> Option<String> {
        let refs = &mut *self.call.driver.refs.lock();
        ViewportOutline::new(after?, refs, self.subject.filter(|_| self.quiet))
            .changes_since(self.before.as_ref()?, refs)
    }

    /// Waits for the page to settle, and reports.
    pub async fn finish(self) -> Result<Outcome> {
        self.call.input_sent.store(true, Ordering::Relaxed);
        let (mut until, mut seen) = (Instant::now() + SETTLE, self.started);
        until = until.min(self.call.deadline - Duration::from_millis(200));
        let linger_until = Instant::now() + self.linger;
        let mut outcome =
            Outcome { press_result: PressResult::Unknown, inert: false, after: None, changes: String::new() };
        let mut animated = false;
        for round in 0.. {
            let Some((effects, mut after)) = self.observe().await? else {
                return self.after_departure(outcome).await;
            };
            if round == 0 {
                outcome.press_result = effects.press_result;
            }
            outcome.inert = effects.mutations == 0 && !self.sent_requests();
            if outcome.press_result == PressResult::Intercepted {
                return Ok(outcome);
            }
            if let Some(popup) = self.popup().await {
                outcome.changes = self
                    .call
                    .describe_page(popup, "The new tab shows")
                    .await
                    .unwrap_or_else(|error| error.to_string());
                return Ok(Outcome { press_result: PressResult::Hit, after, ..outcome });
            }
            let in_time = Instant::now() < until;
            if in_time && self.await_traffic(until, &mut seen).await {
                continue;
            }
            if in_time && effects.animating && after.is_some() && !std::mem::replace(&mut animated, true) {
                self.unless_departed(self.world.call("animationsEnd", (ANIMATION_MS,))).await;
                continue;
            }
            if effects.added_elements && self.call.reveals {
                let surveyed = self.call.look(self.tab, Pass { survey: true, later: false, ..self.pass() });
                tokio::select! {
                    () = self.departure() => return self.after_departure(outcome).await,
                    snapshot = surveyed => after = snapshot.ok().or(after),
                }
            }
            let changes = self.diff(after.as_ref());
            let patience = linger_until.saturating_duration_since(Instant::now());
            if changes.is_none()
                && self.call.reveals
                && !patience.is_zero()
                && !self.call.tracker.state().has_notes()
            {
                self.unless_departed(
                    self.world.call("nextChange", (patience.as_millis() + 1, effects.mutations)),
                )
                .await;
                continue;
            }
            (outcome.after, outcome.changes) = (after, self.with_asides(changes));
            break;
        }
        Ok(outcome)
    }

    async fn unless_departed(&self, wait: impl Future<Output = Result<IgnoredAny>>) {
        tokio::select! {
            _ = wait => {}
            () = self.departure() => {}
        }
    }

    /// Adds what changed without showing: the address, or a request that is still out.
    fn with_asides(&self, changes: Option<String>) -> String {
        let state = self.call.tracker.state();
        let url =
            state.top(self.tab).map(|top| display_url(&top.url)).filter(|url| *url != display_url(&self.url));
        let moved = url
            .filter(|_| self.call.reveals)
            .map(|url| format!("The address is now {}.", self.call.driver.secrets.redact(&url)));
        let waiting =
            self.awaited(&state).map(|_| note("The page is still waiting for the server; use wait_for."));
        [moved, changes, waiting].into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// The tab that the input has opened, once it has loaded.
    async fn popup(&self) -> Option<TabId> {
        let tracker = self.call.tracker;
        let opened = |state: &State| state.active().filter(|active| Some(*active) > self.newest_tab);
        let asked = tracker.state().tab(self.tab)?.windows != self.windows;
        let popup = if asked {
            timeout(POPUP_PATIENCE, tracker.until(opened)).await.ok()?
        } else {
            opened(&tracker.state())?
        };
        // It is attached while still empty. One that is opened with no address stays so.
        let begun = tracker.until(|state| {
            state
                .top(popup)
                .is_none_or(|top| {
                    top.commits > 0 || top.navigation != Navigation::Idle || top.setback.is_some()
                })
                .then_some(())
        });
        let _ = timeout(POPUP_PATIENCE / 2, begun).await;
        let _ =
            timeout_at(self.call.deadline - Duration::from_millis(500), self.call.await_load(popup)).await;
        // A download aborts the load first and is announced after; closing the tab in between would lose it.
        let announced = tracker.until(|state| {
            let aborted = |top: &Frame| top.commits == 0 && matches!(top.setback, Some(Setback::Failed(_)));
            (!state.top(popup).is_some_and(aborted)).then_some(())
        });
        let _ = timeout(POPUP_PATIENCE, announced).await;
        self.call.enter(popup, false);
        let state = tracker.state();
        let top = state.top(popup)?;
        // A link to a download, or to a refused host, leaves an empty tab that a person would not want.
        if (top.commits == 0 && top.setback.is_some()) || top.setback == Some(Setback::External) {
            drop(state);
            self.call.driver.discard_tab(popup);
            self.call.enter(self.tab, false);
            return None;
        }
        Some(popup)
    }

    /// The input's document has navigated, or tried to, or its tab has closed.
    async fn after_departure(self, mut outcome: Outcome) -> Result<Outcome> {
        let (call, tab) = (self.call, self.tab);
        outcome.press_result = PressResult::Hit;
        let Some(top) = call.tracker.state().tab(tab).map(|tab| tab.target.clone()) else {
            return Ok(outcome);
        };
        let mut stop = StopOnDrop { tracker: call.tracker, tab, armed: true };
        let lineage: Vec<_> = call.tracker.state().lineage(&self.world.frame).map(str::to_owned).collect();
        for frame in lineage.iter().filter(|frame| **frame != top).chain([&top]) {
            call.await_frame(frame).await;
        }
        stop.armed = false;
        let commits = self.frames.get(&top).map_or(0, |(commits, _)| *commits);
        let Some(arrived) = call.tracker.state().top(tab).map(|top| top.commits != commits) else {
            return Ok(outcome);
        };
        if arrived {
            outcome.changes = match call.arrival(tab, commits) {
                Ok(Arrival::Page) => call.describe_page(tab, "Loaded").await?,
                Ok(_) => String::new(),
                Err(error) => return Err(call.retreat(tab, error).await),
            };
        } else {
            let after =
                call.look_when_loaded(tab, &Pass { survey: true, later: false, ..self.pass() }).await?;
            outcome.changes = self.with_asides(self.diff(Some(&after)));
            outcome.after = Some(after);
        }
        Ok(outcome)
    }
}
