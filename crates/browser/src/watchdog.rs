//! Holds an operation to its deadline, and frees a page that has stopped answering before then.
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
//! The last cannot be undone, even by another navigation, so [`ensure_responsive`] comes before each of ours.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_cdp::protocol::emulation::SetScriptExecutionDisabledParams;
use followspot_cdp::protocol::page::GetNavigationHistoryParams;
use followspot_cdp::protocol::performance::GetMetricsParams;
use followspot_cdp::protocol::runtime::{EvaluateParams, TerminateExecutionParams};
use followspot_cdp::{Pending, Session};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::de::IgnoredAny;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, sleep_until, timeout};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::script::functions;
use crate::state::{Frame, Notice, State};
use crate::tabs::{Tab, TabManager};

/// Most operations end before this, and so cost no ping.
const INTERVAL: Duration = Duration::from_millis(250);
/// A script may block its page for this long, or for half of a shorter timeout.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(4);
/// The same for a page that is being left, or whose script has had to be stopped before.
const SHORT_SCRIPT_TIMEOUT: Duration = Duration::from_secs(1);
/// A page that is blocked in anything else is given up after this, which a large layout needs.
const BLOCKED_TIMEOUT: Duration = Duration::from_secs(8);
/// A page that has not painted waits for its files for this many times `timeouts.loading`.
const PAINT_FACTOR: u32 = 3;

/// Timers and animation frames are numbered in one series each for all the worlds of a document.
const CANCEL_TIMERS: &str = "{
    const cancel = (last, one) => { for (let id = last; id > 0 && id > last - 1e5; id--) one(id); };
    cancel(setTimeout(() => {}), (id) => clearTimeout(id));
    cancel(requestAnimationFrame(() => {}), (id) => cancelAnimationFrame(id));
}";

/// Answered only between the page's tasks.
pub fn ping(session: &Session) -> Pending<IgnoredAny> {
    session.send_as(EvaluateParams::new("0"))
}

/// Runs `work` against cancellation, the deadline, the loss of the browser or the tab, and a page that hangs.
pub async fn supervise<T, E: From<Error>>(
    manager: &TabManager,
    progress: &Progress,
    work: impl Future<Output = std::result::Result<T, E>>,
) -> std::result::Result<T, E> {
    let lost = manager.until(|state| match progress.supervised_tab() {
        _ if state.is_disconnected() => Some(Error::Disconnected),
        tab => state.tab(tab?).filter(|tab| tab.crashed).map(|tab| Error::Crashed(tab.id)),
    });
    // Before the work is dropped, which stops the load that would explain the timeout.
    let late = async {
        sleep_until(progress.deadline).await;
        timeout_cause(&manager.state(), progress)
    };
    Err(E::from(tokio::select! {
        biased;
        () = progress.cancel.cancelled() => Error::Cancelled,
        error = lost => error,
        error = late => {
            if let (Error::LoadTimeout, Some(id)) = (&error, progress.tab()) {
                Tab { id, manager, progress }.stop_loading();
            }
            error
        }
        result = Box::pin(work) => return result,
        error = watch_for_hangs(manager, progress) => error,
    }))
}

fn timeout_cause(state: &State, progress: &Progress) -> Error {
    let Some(tab) = progress.tab().and_then(|tab| state.tab(tab)) else { return Error::Timeout };
    // A dialog's callback times out just after the operation, and its dialog may be gone by now.
    if tab.dialogs.is_pending || tab.dialogs.last_closed.is_some_and(|at| at >= progress.deadline) {
        Error::DialogOpen
    } else if state.top(tab.id).is_some_and(Frame::is_navigating) {
        Error::LoadTimeout
    } else {
        Error::Timeout
    }
}

/// What lies behind an [`Error::Interrupted`]. Any other error is returned as it is.
pub fn explain(state: &State, progress: &Progress, error: Error) -> Error {
    match (error, progress.tab().map(|id| (id, state.tab(id)))) {
        (Error::Interrupted, _) if state.is_disconnected() => Error::Disconnected,
        (Error::Interrupted, Some((id, None))) => Error::TabClosed(id),
        (Error::Interrupted, Some((id, Some(tab)))) if tab.crashed => Error::Crashed(id),
        (error, _) => error,
    }
}

/// Watches the operation's tab, and resolves only if that is past help.
async fn watch_for_hangs(manager: &TabManager, progress: &Progress) -> Error {
    let (mut watched, mut checks, mut unpainted) = (HashSet::new(), FuturesUnordered::new(), Duration::ZERO);
    let mut ticks = interval_at(Instant::now() + INTERVAL, INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some((session, result)) = checks.next() => {
                watched.remove(&session);
                let is_top = progress.tab().is_some_and(|id| manager.state().tab(id).is_some_and(|tab| tab.session == session));
                // The rest of a page is read without a frame that is stuck.
                if let (Err(error), true) = (result, is_top) {
                    return error;
                }
            }
            _ = ticks.tick() => {
                let Some(id) = progress.supervised_tab() else { continue };
                let tab = Tab { id, manager, progress };
                if let Err(error) = force_paint(tab, &mut unpainted) {
                    return error;
                }
                for frame in manager.state().frames_in(id).filter(|frame| watched.insert(frame.session.clone())) {
                    checks.push(check(tab, manager.session(&frame.session)));
                }
            }
        }
    }
}

async fn check(tab: Tab<'_>, session: Session) -> (String, Result<()>) {
    let result = if is_leaving(tab, &session) {
        follow_navigation(tab, &session).await
    } else {
        free_if_hung(tab, &session, SCRIPT_TIMEOUT).await
    };
    (session.id().to_owned(), result)
}

/// Makes sure that the page is not hung, before a navigation is sent to it.
pub(crate) async fn ensure_responsive(tab: Tab<'_>, session: &Session) -> Result<()> {
    // A new tab's empty page has no script.
    if tab.top(|top| top.url.is_empty() || top.url.starts_with("about:blank"))? || may_be_silent(tab, session)
    {
        return Ok(());
    }
    free_if_hung(tab, session, SHORT_SCRIPT_TIMEOUT).await?;
    let enabled = tab.manager.wait_for(|state| state.tab(tab.id).is_none_or(|tab| !tab.scripts.disabled));
    timeout(blocked_timeout(tab), enabled).await.map_err(|_| Error::Unresponsive(tab.id))
}

/// Watches a navigation in a tab that is not supervised, and resolves only if it is past help.
pub(crate) async fn watch_navigation(tab: Tab<'_>, session: &Session) -> Error {
    loop {
        sleep(INTERVAL).await;
        if tab.progress.supervised_tab().is_none()
            && let Err(error) = follow_navigation(tab, session).await
        {
            return error;
        }
    }
}

/// The browser holds commands back during a navigation, so silence then proves nothing.
fn is_leaving(tab: Tab, session: &Session) -> bool {
    tab.top(|top| top.session == session.id() && top.is_navigating()).unwrap_or(false)
}

/// A dialog blocks every tab that shares its process.
fn is_any_dialog_open(tab: Tab) -> bool {
    tab.manager.state().tabs().iter().any(|tab| tab.dialogs.is_pending)
}

fn may_be_silent(tab: Tab, session: &Session) -> bool {
    tab.get(|tab| tab.crashed).unwrap_or(true)
        || is_any_dialog_open(tab)
        || is_leaving(tab, session)
        || tab.manager.has_own_work()
}

fn blocked_timeout(tab: Tab) -> Duration {
    (tab.progress.timeout / 2).clamp(BLOCKED_TIMEOUT / 4, BLOCKED_TIMEOUT)
}

/// Returns once the page answers, or has a reason not to. A script's time is counted in the
/// interrupts that it takes, so that neither a layout nor a starved machine counts against it.
async fn free_if_hung(tab: Tab<'_>, session: &Session, allowed: Duration) -> Result<()> {
    let count_heartbeats = || tab.get(|tab| tab.scripts.walk_heartbeats).ok();
    let mut answered = pin!(ping(session));
    let (mut heartbeats, mut running) = (count_heartbeats(), Duration::ZERO);
    while timeout(INTERVAL, &mut answered).await.is_err() && !may_be_silent(tab, session) {
        let dialogs = tab.get(|tab| tab.dialogs.opened).unwrap_or(0);
        tokio::select! {
            biased;
            _ = &mut answered => break,
            _ = session.send_as::<IgnoredAny>(GetMetricsParams {}) => {}
            () = tab.manager.wait_for(|state| state.tab(tab.id).is_none_or(|tab| tab.dialogs.opened != dialogs)) => {}
            () = sleep(blocked_timeout(tab)) => {
                return if may_be_silent(tab, session) { Ok(()) } else { Err(Error::Unresponsive(tab.id)) };
            }
        }
        let before = std::mem::replace(&mut heartbeats, count_heartbeats());
        running = if before == heartbeats { running + INTERVAL } else { Duration::ZERO };
        let again = tab.get(|tab| tab.scripts.stopped).unwrap_or(false);
        let allowed = if again { SHORT_SCRIPT_TIMEOUT } else { allowed };
        if running >= allowed.min(tab.progress.timeout / 2).max(INTERVAL * 2) {
            running = Duration::ZERO;
            if again { stop_timers(tab, session) } else { stop_script(tab, session) }
        }
    }
    Ok(())
}

/// Returns when the navigation under way has ended.
async fn follow_navigation(tab: Tab<'_>, session: &Session) -> Result<()> {
    let (mut unsent, mut uncommitted) = (Duration::ZERO, Duration::ZERO);
    while is_leaving(tab, session) {
        let committing = session.send_as::<IgnoredAny>(GetNavigationHistoryParams {}).await.is_err();
        let (sent, asking) = (tab.top(|top| top.next_request.sent).unwrap_or(true), is_any_dialog_open(tab));
        uncommitted = if committing && !asking { uncommitted + INTERVAL } else { Duration::ZERO };
        unsent = if sent || committing || asking { Duration::ZERO } else { unsent + INTERVAL };
        if uncommitted.max(unsent) >= blocked_timeout(tab) {
            return Err(Error::Unresponsive(tab.id));
        }
        if unsent == SHORT_SCRIPT_TIMEOUT + INTERVAL * 2 {
            stop_script(tab, session);
        }
        sleep(INTERVAL).await;
    }
    Ok(())
}

fn stop_script(tab: Tab, session: &Session) {
    session.post(TerminateExecutionParams {});
    tab.update(|tab| tab.scripts.stopped = true);
    tab.notify(Notice::ScriptStopped);
}

/// For a page that hangs again and again. Its timers outrank our commands, so its scripts are
/// disabled until the timers are cancelled.
fn stop_timers(tab: Tab, session: &Session) {
    session.post(SetScriptExecutionDisabledParams::new(true));
    tab.update(|tab| tab.scripts.disabled = true);
    stop_script(tab, session);
    let contexts = tab.manager.script_contexts(|frame| frame.session == session.id());
    let cancel = move |session: &Session| {
        for context in &contexts {
            session.post(
                context.evaluate(&format!("{CANCEL_TIMERS} {}", functions::reset_timers().expression())),
            );
        }
        ping(session)
    };
    let (cancelled, session, manager, id) =
        (cancel(session), session.clone(), tab.manager.weak.clone(), tab.id);
    // In a task of its own, since the operation may be cancelled meanwhile.
    tokio::spawn(async move {
        let _ = cancelled.await;
        // A stop that found no script running ends the next one, which was that attempt.
        let _ = cancel(&session).await;
        let _ = session.send(SetScriptExecutionDisabledParams::new(false)).await;
        manager.upgrade()?.update(|state| state.tab_mut(id).map(|tab| tab.scripts.disabled = false))
    });
}

/// A page that waits for a style sheet does not paint, and so takes no input and gives no capture,
/// until its loading is stopped. One that has no body by then never paints. `overdue` adds up the
/// time for which it has been found so.
fn force_paint(tab: Tab, overdue: &mut Duration) -> Result<()> {
    let allowed = (tab.timeouts().loading() * PAINT_FACTOR).min(tab.progress.timeout / 2);
    let is_overdue =
        tab.top(|top| top.document.unpainted && !top.is_navigating() && top.committed.elapsed() > allowed);
    if !is_overdue.unwrap_or(false) || !tab.progress.needs_paint.load(Ordering::Relaxed) {
        return Ok(());
    }
    *overdue += INTERVAL;
    if *overdue == SHORT_SCRIPT_TIMEOUT {
        tab.stop_loading();
        tab.notify(Notice::LoadStopped);
    }
    if *overdue > SHORT_SCRIPT_TIMEOUT + SCRIPT_TIMEOUT { Err(Error::NeverPainted) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use tokio_util::sync::CancellationToken;

    use super::*;
    use crate::state::Navigation;

    #[tokio::test(start_paused = true)]
    async fn a_timeout_names_what_the_tab_was_waiting_for() {
        type Case = (fn(&mut State), fn(&Error) -> bool);
        let cases: [Case; 4] = [
            (|_| {}, |error| matches!(error, Error::Timeout)),
            (
                |state| state.frame_mut("top").unwrap().navigation = Navigation::Started("a".into()),
                |error| matches!(error, Error::LoadTimeout),
            ),
            (
                |state| state.tab_mut(state.active().unwrap()).unwrap().dialogs.close(Instant::now()),
                |error| matches!(error, Error::DialogOpen),
            ),
            (
                |state| {
                    let earlier = Instant::now() - Duration::from_secs(1);
                    state.tab_mut(state.active().unwrap()).unwrap().dialogs.close(earlier);
                },
                |error| matches!(error, Error::Timeout),
            ),
        ];
        for (index, (at_deadline, is_expected)) in cases.into_iter().enumerate() {
            let (mut state, progress) =
                (State::default(), Progress::new(Duration::from_secs(30), CancellationToken::new()));
            progress.set_tab(state.add_tab("s", "top", "", Instant::now()), true);
            sleep_until(progress.deadline).await;
            at_deadline(&mut state);
            assert!(is_expected(&timeout_cause(&state, &progress)), "case {index}");
        }
    }
}
