//! Frees a page that has stopped answering, so that a call does not wait for its whole deadline.
//!
//! A silent page is in one of four states, which the browser tells apart if asked the right way:
//!
//! | State | Sign | Remedy |
//! |---|---|---|
//! | A script never yields | Commands that interrupt a script are answered, or dialogs open | End the script |
//! | Its thread is blocked, as in a synchronous request | Nothing is answered | None: say so |
//! | `beforeunload` never returns | A navigation has started, but not its request | End the script |
//! | It hung after a navigation chose it to commit in | The browser refuses history commands | None: say so |
//!
//! The last cannot be undone, even by another navigation, so [`Call::rouse`] comes before each of ours.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_cdp::{Pending, Session};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::tabs::{Frame, Navigation, Tab, TabId};

/// The name under which `injected/walk.ts` finds the binding that says a long walk is still going.
pub const WALKING_BINDING: &str = "followspotWalking";

/// Most calls end before this, and so cost no ping.
const INTERVAL: Duration = Duration::from_millis(250);
/// A script may block its page for this long, or for half of a shorter deadline.
const PATIENCE: Duration = Duration::from_secs(4);
/// The same for a page that is being left, or whose script has had to be stopped before.
const SHORT_PATIENCE: Duration = Duration::from_secs(1);
/// A page that is blocked in anything else is given up after this, which a large layout needs.
const BLOCKED: Duration = Duration::from_secs(8);
/// A page that has drawn nothing waits for its files for this many times `timeouts.loading`.
const UNDRAWN_FACTOR: u32 = 3;

/// Timers and animation frames are numbered in one series each for all the worlds of a document.
const CANCEL_TIMERS: &str = "{
    const cancel = (last, one) => { for (let id = last; id > 0 && id > last - 1e5; id--) one(id); };
    cancel(setTimeout(() => {}), (id) => clearTimeout(id));
    cancel(requestAnimationFrame(() => {}), (id) => cancelAnimationFrame(id));
    followspot.call('timersLost', '[]', false);
}";

/// Ends a script that opens popups in a loop. V8 does not look for a request to stop in a loop that
/// calls only native functions, until it has made thousands of turns.
pub(crate) fn refuse_popups(frame: &Frame) {
    let expression = "{
        const real = window.open;
        setTimeout(() => (window.open = real));
        window.open = () => { throw new Error('Too many popups'); };
    }";
    let params = json!({ "expression": expression, "uniqueContextId": frame.page_context, "silent": true });
    frame.session.post_raw("Runtime.evaluate", params);
}

fn ask(session: &Session, method: &str) -> Pending<IgnoredAny> {
    session.send_raw(method, json!({}))
}

/// Answered only between the page's tasks.
pub(crate) fn ping(session: &Session) -> Pending<IgnoredAny> {
    session.send_raw("Runtime.evaluate", json!({ "expression": "0" }))
}

fn is_navigating(frame: &Frame) -> bool {
    matches!(frame.navigation, Navigation::Started(_))
}

impl Call<'_> {
    /// Watches the call's tab, and resolves only if that is past help.
    pub(crate) async fn watch_for_hangs(&self) -> Error {
        let (mut watched, mut checks, mut undrawn) = (HashSet::new(), FuturesUnordered::new(), 0);
        let mut ticks = tokio::time::interval_at(Instant::now() + INTERVAL, INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some((session, result)) = checks.next() => {
                    let (session, result): (Session, Result<()>) = (session, result);
                    watched.remove(session.id());
                    let top = self.current_tab().and_then(|tab| self.session(tab).ok());
                    // The rest of a page is read without a frame that is stuck.
                    if let Some(error) = result.err().filter(|_| top.is_some_and(|top| top.id() == session.id())) {
                        return error;
                    }
                }
                _ = ticks.tick() => {
                    let Some(tab) = self.watched_tab() else { continue };
                    if let Err(error) = self.stop_undrawn(tab, &mut undrawn) {
                        return error;
                    }
                    let state = self.tracker.state();
                    for frame in state.frames.values().filter(|frame| frame.tab == tab) {
                        if watched.insert(frame.session.id().to_owned()) {
                            let session = frame.session.clone();
                            checks.push(async move {
                                let result = self.check(tab, &session).await;
                                (session, result)
                            });
                        }
                    }
                }
            }
        }
    }

    async fn check(&self, tab: TabId, session: &Session) -> Result<()> {
        if self.is_leaving(tab, session) {
            self.follow_navigation(tab, session).await
        } else {
            self.free_if_hung(tab, session, PATIENCE).await
        }
    }

    /// Makes sure that the page is not hung, before a navigation is sent to it.
    pub(crate) async fn rouse(&self, tab: TabId, session: &Session) -> Result<()> {
        // A new tab's empty page has no script.
        let fresh = self
            .tracker
            .state()
            .top(tab)
            .is_none_or(|top| top.url.is_empty() || top.url.starts_with("about:blank"));
        if fresh || self.is_excused(tab, session) {
            return Ok(());
        }
        self.free_if_hung(tab, session, SHORT_PATIENCE).await?;
        let on = self.tracker.until(|state| state.tab(tab).is_none_or(|tab| !tab.scripts_off).then_some(()));
        timeout(self.blocked_patience(), on).await.map_err(|_| Error::Unresponsive(tab))
    }

    /// Watches a navigation that no other watch is kept on, and resolves only if it is past help.
    pub(crate) async fn watch_departure(&self, tab: TabId, session: &Session) -> Error {
        loop {
            sleep(INTERVAL).await;
            if self.watched_tab().is_none()
                && let Err(error) = self.follow_navigation(tab, session).await
            {
                return error;
            }
        }
    }

    /// The browser holds commands back during a navigation, so silence then proves nothing.
    fn is_leaving(&self, tab: TabId, session: &Session) -> bool {
        self.tracker
            .state()
            .top(tab)
            .is_some_and(|top| top.session.id() == session.id() && is_navigating(top))
    }

    fn is_excused(&self, tab: TabId, session: &Session) -> bool {
        let excused = {
            let state = self.tracker.state();
            // A dialog blocks every tab that shares its process.
            state.tab(tab).is_none_or(|tab| tab.crashed) || state.tabs.iter().any(|tab| tab.dialog_open)
        };
        excused || self.is_leaving(tab, session) || self.tracker.own_work.load(Ordering::Relaxed) > 0
    }

    fn blocked_patience(&self) -> Duration {
        BLOCKED.min(self.patience / 2).max(BLOCKED / 4)
    }

    /// Returns once the page answers, or has a reason not to. A script's time is counted in the
    /// interruptions that it takes, so that neither a layout nor a starved machine counts against it.
    async fn free_if_hung(&self, tab: TabId, session: &Session, patience: Duration) -> Result<()> {
        let fact = |read: fn(&Tab) -> u32| self.tracker.state().tab(tab).map_or(0, read);
        let mut answered = pin!(ping(session));
        let (mut beats, mut running) = (fact(|tab| tab.walk_beats), Duration::ZERO);
        while timeout(INTERVAL, &mut answered).await.is_err() && !self.is_excused(tab, session) {
            let dialogs = fact(|tab| tab.dialogs.opened);
            let stirred = self
                .tracker
                .until(|state| state.tab(tab).is_none_or(|tab| tab.dialogs.opened != dialogs).then_some(()));
            tokio::select! {
                biased;
                _ = &mut answered => break,
                _ = ask(session, "Performance.getMetrics") => {}
                () = stirred => {}
                () = sleep(self.blocked_patience()) => {
                    return if self.is_excused(tab, session) { Ok(()) } else { Err(Error::Unresponsive(tab)) };
                }
            }
            let before = std::mem::replace(&mut beats, fact(|tab| tab.walk_beats));
            running = if before == beats { running + INTERVAL } else { Duration::ZERO };
            let again = self.tracker.state().tab(tab).is_some_and(|tab| tab.script_stopped);
            let allowed = if again { SHORT_PATIENCE } else { patience };
            if running >= allowed.min(self.patience / 2).max(INTERVAL * 2) {
                running = Duration::ZERO;
                if again { self.stop_timers(tab, session) } else { self.stop_script(tab, session) }
            }
        }
        Ok(())
    }

    /// Returns when the navigation under way has ended.
    async fn follow_navigation(&self, tab: TabId, session: &Session) -> Result<()> {
        let (mut unsent, mut uncommitted) = (Duration::ZERO, Duration::ZERO);
        while self.is_leaving(tab, session) {
            let committing = ask(session, "Page.getNavigationHistory").await.is_err();
            let (sent, asking) = {
                let state = self.tracker.state();
                (
                    state.top(tab).is_none_or(|top| top.request_sent),
                    state.tabs.iter().any(|tab| tab.dialog_open),
                )
            };
            uncommitted = if committing && !asking { uncommitted + INTERVAL } else { Duration::ZERO };
            unsent = if sent || committing || asking { Duration::ZERO } else { unsent + INTERVAL };
            if uncommitted >= self.blocked_patience() || unsent >= self.blocked_patience() {
                return Err(Error::Unresponsive(tab));
            }
            if unsent == SHORT_PATIENCE + INTERVAL * 2 {
                self.stop_script(tab, session);
            }
            sleep(INTERVAL).await;
        }
        Ok(())
    }

    fn stop_script(&self, tab: TabId, session: &Session) {
        session.post_raw("Runtime.terminateExecution", json!({}));
        let mut state = self.tracker.state();
        state.tab_mut(tab).into_iter().for_each(|tab| tab.script_stopped = true);
        let text = "A script kept the page from responding and was stopped. The page may not work until it is reloaded.";
        state.note(text.to_owned(), None);
    }

    /// For a page that hangs again and again. Its timers outrank our commands, so its scripts are
    /// switched off until they are cancelled.
    fn stop_timers(&self, tab: TabId, session: &Session) {
        let switch = |session: &Session, off| {
            session.send_raw::<IgnoredAny>("Emulation.setScriptExecutionDisabled", json!({ "value": off }))
        };
        switch(session, true);
        self.tracker.update(|state| state.tab_mut(tab).map(|tab| tab.scripts_off = true));
        self.stop_script(tab, session);
        let state = self.tracker.state();
        let worlds = state.frames.values().filter_map(|frame| frame.world.as_ref());
        let worlds: Vec<_> = worlds.filter(|world| world.session.id() == session.id()).cloned().collect();
        let cancel = move |session: &Session| {
            for world in &worlds {
                session.post_raw(
                    "Runtime.evaluate",
                    json!({ "expression": CANCEL_TIMERS, "uniqueContextId": world.unique_id }),
                );
            }
            ping(session)
        };
        let (cancelled, session, tracker) = (cancel(session), session.clone(), self.tracker.me.clone());
        // In a task of its own, since the call may be cancelled meanwhile.
        tokio::spawn(async move {
            let _ = cancelled.await;
            // A stop that found no script running ends the next one, which was that attempt.
            let _ = cancel(&session).await;
            let _ = switch(&session, false).await;
            if let Some(tracker) = tracker.upgrade() {
                tracker.update(|state| state.tab_mut(tab).map(|tab| tab.scripts_off = false));
            }
        });
    }

    /// A page that waits for a style sheet draws nothing, and so takes no input and gives no capture,
    /// until its loading is stopped. One that has no body by then never draws. `ticks` counts the looks
    /// that have found it so.
    fn stop_undrawn(&self, tab: TabId, ticks: &mut u32) -> Result<()> {
        let patience = (self.timeouts.loading() * UNDRAWN_FACTOR).min(self.patience / 2);
        let mut state = self.tracker.state();
        let overdue = |top: &&Frame| top.undrawn && !is_navigating(top) && top.committed.elapsed() > patience;
        let Some(top) = state.top(tab).filter(overdue).filter(|_| self.draws.load(Ordering::Relaxed)) else {
            return Ok(());
        };
        *ticks += 1;
        if INTERVAL * *ticks == SHORT_PATIENCE {
            top.session.post_raw("Page.stopLoading", json!({}));
            state.note(
                "The page had drawn nothing and was still waiting for files, so loading was stopped."
                    .to_owned(),
                None,
            );
        }
        if INTERVAL * *ticks > SHORT_PATIENCE + PATIENCE { Err(Error::Undrawn) } else { Ok(()) }
    }
}
