//! One call of a member: its turn, its deadline, its cancellation, and what every member needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use followspot_cdp::Session;
use followspot_page::model_text::{escape, note, reference};
use followspot_page::refs::{Ref, RefLookup, RefUse};
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views;
use followspot_text::unicode;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::driver::Driver;
use crate::error::{Error, Result, Unfit};
use crate::members::{Member, Output, Request};
use crate::options::Timeouts;
use crate::tabs::{Navigation, TabId};
use crate::tracker::Tracker;
use crate::walk::Pass;
use crate::world::World;

const MAX_QUOTE_CHARS: usize = 300;
/// A read that a navigation cuts short is made again on the next document.
const READ_ATTEMPTS: u32 = 5;
/// How long the application's `hideValues` gets, or a quarter of a shorter deadline.
const HIDE_PATIENCE: Duration = Duration::from_secs(5);
const MAX_REMEMBERED_FIELDS: usize = 10_000;

pub(crate) struct Call<'a> {
    pub driver: &'a Driver,
    pub tracker: &'a Tracker,
    pub timeouts: Timeouts,
    /// Its result may hold page content.
    pub reveals: bool,
    pub deadline: Instant,
    /// How long it was given.
    pub patience: Duration,
    /// It needs the page to have been drawn: it sends input, or captures.
    pub draws: AtomicBool,
    /// Input has been sent to the page.
    pub input_sent: AtomicBool,
    /// The number of the latest change that the application saw when it approved the call.
    pub approved_at: Mutex<Option<u64>>,
    /// `hideValues` has kept it waiting once.
    unanswered: AtomicBool,
    /// The tab that it works in, once that is known, and whether a crash there ends it.
    focus: Mutex<Option<(TabId, bool)>>,
}

/// An element that a ref names.
#[derive(Clone)]
pub(crate) struct Located {
    pub name: Ref,
    pub target: NodeId,
    pub tab: TabId,
    pub world: Arc<World>,
}

impl Driver {
    /// Runs a member. Whatever the page does, it ends by its deadline.
    pub async fn call(&self, request: &Request, cancel: &CancellationToken) -> Result<Output> {
        let started = Instant::now();
        let (_turn, member, call) = match until_cancelled(cancel, self.await_turn(request)).await {
            Ok(begun) => begun,
            Err(error) => {
                self.log_call(request, Some(&error), started.elapsed());
                self.tracker.observers().iter().for_each(|observer| observer.refused(request, &error));
                return Err(error);
            }
        };
        self.tracker.state().popups = 0;
        let work = async {
            for observer in self.tracker.observers() {
                observer.before(request).await;
            }
            member.run(&call).await
        };
        let result = until_cancelled(cancel, Box::pin(call.supervise(work))).await;
        self.log_call(request, result.as_ref().err(), started.elapsed());
        let result = match result {
            Err(error) if call.input_sent.load(Ordering::Relaxed) => match error.following(member.input()) {
                unknown @ Error::OutcomeUnknown { .. } => Ok(member.outcome_unknown(&unknown)),
                error => Err(error),
            },
            other => other,
        };
        self.tracker.observers().iter().for_each(|observer| observer.after(request, result.as_ref().err()));
        let alive: std::collections::HashSet<_> = self
            .tracker
            .state()
            .frames
            .values()
            .filter_map(|frame| Some(frame.world.as_ref()?.document))
            .collect();
        self.refs.lock().retain(&alive);
        match result? {
            Output::Draft(draft) => {
                Ok(Output::Text(escape(&[vec![draft], call.notes()].concat().join("\n"))))
            }
            other => Ok(other),
        }
    }

    async fn await_turn(
        &self,
        request: &Request,
    ) -> Result<(tokio::sync::MutexGuard<'_, ()>, Member, Call<'_>)> {
        let member = Member::parse(request)?;
        let patience = member.patience(self.tracker.settings.timeouts());
        let call = Call::new(self, patience, request.answers || member.reads());
        *call.approved_at.lock() = request.approved_at.filter(|_| member.depends_on_document());
        // The wait for its turn comes out of the call's own time, but leaves it some.
        let turn = timeout(patience / 2, self.turn.lock()).await.map_err(|_| Error::Busy)?;
        Ok((turn, member, call))
    }
}

async fn until_cancelled<T>(cancel: &CancellationToken, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        () = cancel.cancelled() => Err(Error::Cancelled),
        result = work => result,
    }
}

impl<'a> Call<'a> {
    pub fn new(driver: &'a Driver, patience: Duration, reveals: bool) -> Self {
        let (tracker, deadline) = (&*driver.tracker, Instant::now() + patience);
        Self {
            driver,
            tracker,
            timeouts: tracker.settings.timeouts(),
            reveals,
            deadline,
            patience,
            draws: AtomicBool::new(false),
            input_sent: AtomicBool::new(false),
            approved_at: Mutex::new(None),
            unanswered: AtomicBool::new(false),
            focus: Mutex::new(None),
        }
    }

    /// Runs `work` against the deadline, the loss of the browser or the tab, and a page that hangs.
    pub async fn supervise<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let lost = self.tracker.until(|state| match *self.focus.lock() {
            _ if state.gone => Some(Error::Gone),
            Some((tab, true)) if state.tab(tab)?.crashed => Some(Error::Crashed(tab)),
            _ => None,
        });
        tokio::select! {
            biased;
            error = lost => Err(error),
            // Before the work is dropped, which stops the load that would explain this.
            error = async { sleep_until(self.deadline).await; self.why_late() } => Err(error),
            result = Box::pin(work) => result.map_err(|error| self.explain(error)),
            error = self.watch_for_hangs() => Err(error),
        }
    }

    fn explain(&self, error: Error) -> Error {
        let state = self.tracker.state();
        match (error, self.current_tab()) {
            (Error::Interrupted, _) if state.gone => Error::Gone,
            (Error::Interrupted, Some(tab)) => match state.tab(tab) {
                None => Error::TabClosed(tab),
                Some(known) if known.crashed => Error::Crashed(tab),
                Some(_) => Error::Interrupted,
            },
            (error, _) => error,
        }
    }

    fn why_late(&self) -> Error {
        let state = self.tracker.state();
        let Some(tab) = self.current_tab().and_then(|tab| state.tab(tab)) else { return Error::TimedOut };
        // A callback's own time runs out just after the call's, and its dialog may be gone by now.
        let was_open = tab.dialogs.last_closed.is_some_and(|at| at >= self.deadline);
        match state.top(tab.id).map(|top| &top.navigation) {
            _ if tab.dialog_open || was_open => Error::DialogOpen,
            Some(Navigation::Started(_)) => {
                tab.session.post_raw("Page.stopLoading", serde_json::json!({}));
                Error::LoadTimedOut
            }
            _ => Error::TimedOut,
        }
    }

    /// Until its first input, a call must find the tab and the document that it was approved for.
    pub fn check_approval(&self, tab: TabId) -> Result<()> {
        let approved_at = self.approved_at.lock().filter(|_| !self.input_sent.load(Ordering::Relaxed));
        let changed_at = self.tracker.state().tab(tab).map_or(0, |tab| tab.document_since);
        if approved_at.is_some_and(|at| at < changed_at) { Err(Error::ApprovalOutdated) } else { Ok(()) }
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.focus.lock().map(|(tab, _)| tab)
    }

    /// The tab that the watchdog minds. A navigation that is to revive one minds it itself.
    pub fn watched_tab(&self) -> Option<TabId> {
        self.focus.lock().and_then(|(tab, watched)| watched.then_some(tab))
    }

    /// From now on the call is about this tab. Unless `reviving`, a crash or a hang there ends it.
    pub fn enter(&self, tab: TabId, reviving: bool) {
        *self.focus.lock() = Some((tab, !reviving));
    }

    /// The tab that the call names, if it can be read.
    pub fn tab(&self, name: Option<&str>) -> Result<TabId> {
        let state = self.tracker.state();
        let tab = state.resolve(name)?;
        if name.is_none() && self.approved_at.lock().is_some_and(|at| at < state.active_since) {
            return Err(Error::ApprovalOutdated);
        }
        if state.tab(tab).is_some_and(|tab| tab.crashed) {
            return Err(Error::Crashed(tab));
        }
        if state.top(tab).is_some_and(|top| top.is_error_page && top.navigation == Navigation::Idle) {
            return Err(Error::ErrorPage);
        }
        self.enter(tab, false);
        Ok(tab)
    }

    /// The same for input, which brings the tab to the front.
    pub fn front_tab(&self, name: Option<&str>) -> Result<TabId> {
        {
            let mut state = self.tracker.state();
            if let Some((closed, active)) = state.lost.take().zip(state.active()).filter(|_| name.is_none()) {
                return Err(Error::TabLost { closed, active });
            }
        }
        self.shown_tab(name)
    }

    /// The same for captures, which do no harm in a tab that the model did not expect.
    pub fn shown_tab(&self, name: Option<&str>) -> Result<TabId> {
        let tab = self.tab(name)?;
        self.check_approval(tab)?;
        self.driver.bring_to_front(tab);
        self.draws.store(true, Ordering::Relaxed);
        Ok(tab)
    }

    pub fn session(&self, tab: TabId) -> Result<Session> {
        self.tracker.state().tab(tab).map(|tab| tab.session.clone()).ok_or(Error::Interrupted)
    }

    pub fn locate(&self, text: &str, tab: TabId, purpose: RefUse) -> Result<Located> {
        let name = Ref::parse(text).ok_or(Error::UnknownRef)?;
        let target = match self.driver.refs.lock().lookup(name) {
            RefLookup::Found(_, RefUse::Scope) if purpose == RefUse::Action => {
                return Err(Error::ScopeRef(name));
            }
            RefLookup::Found(_, RefUse::Action) if purpose == RefUse::Scope => {
                return Err(Error::NotAScope(name));
            }
            RefLookup::Found(target, _) => target,
            RefLookup::Stale => return Err(Error::Stale(name)),
            RefLookup::Unknown => return Err(Error::UnknownRef),
        };
        let located = self.locate_target(name, target)?;
        if located.tab == tab { Ok(located) } else { Err(Error::OtherTab(name, located.tab)) }
    }

    fn locate_target(&self, name: Ref, target: NodeId) -> Result<Located> {
        let state = self.tracker.state();
        let (frame, world) = state.frame_of(target.document).ok_or(Error::Stale(name))?;
        Ok(Located { name, target, tab: frame.tab, world: world.clone() })
    }

    /// A node of a reading, as if the model had named it.
    pub fn locate_node(&self, snapshot: &Snapshot, index: usize) -> Result<Located> {
        let target = snapshot.page.node_id(index).ok_or(Error::Interrupted)?;
        let name = self.driver.refs.lock().assign(target, RefUse::Action);
        self.locate_target(name, target)
    }

    /// Walks the tab once, and withholds what is private.
    pub async fn look(&self, tab: TabId, mut pass: Pass) -> Result<Snapshot> {
        pass.walk.masks = self.tracker.settings.masks().to_vec();
        let mut snapshot = Snapshot::new(self.tracker.walk(tab, &pass).await?);
        self.check_approval(tab)?;
        let fields: Vec<_> = snapshot.fields().collect();
        if self.tracker.settings.privacy.as_ref().is_some_and(|privacy| privacy.hide_values.is_some()) {
            self.ask_about(fields.iter().map(|field| &field.hints)).await;
            let hidden = self.driver.hidden_fields.lock();
            fields
                .iter()
                .filter(|field| hidden.get(&field.hints) != Some(&false))
                .for_each(|field| snapshot.mask(field.index));
        }
        for field in fields
            .iter()
            .filter(|field| snapshot.is_private(field.index) && field.hints.is_worth_redacting(&field.value))
        {
            self.driver.secrets.learn(&field.value);
        }
        snapshot.set_secrets(self.driver.secrets.literals());
        Ok(snapshot)
    }

    async fn ask_about(&self, hints: impl Iterator<Item = &followspot_page::snapshot::FieldHints>) {
        let unknown: Vec<_> = {
            let mut known = self.driver.hidden_fields.lock();
            if known.len() > MAX_REMEMBERED_FIELDS {
                known.clear();
            }
            hints.filter(|hints| !known.contains_key(*hints)).cloned().collect()
        };
        if !unknown.is_empty() && !self.unanswered.load(Ordering::Relaxed) {
            let asking = self.tracker.hooks.ask::<Vec<bool>, _>("hideValues", unknown.clone());
            // A field with no answer is withheld.
            let Ok(answers) = timeout(HIDE_PATIENCE.min(self.patience / 4), asking).await else {
                return self.unanswered.store(true, Ordering::Relaxed);
            };
            self.driver.hidden_fields.lock().extend(unknown.into_iter().zip(answers.unwrap_or_default()));
        }
    }

    /// Like [`Self::look`], but of whichever document the tab ends up on.
    pub async fn look_when_loaded(&self, tab: TabId, pass: &Pass) -> Result<Snapshot> {
        let commits = || self.tracker.state().top(tab).map(|top| top.commits);
        let (started, first) = (Instant::now(), commits().unwrap_or(0));
        let mut attempts = 0;
        loop {
            self.await_load(tab).await?;
            if self.tracker.state().top(tab).is_some_and(|top| top.is_error_page) {
                return Err(self.arrival(tab, 0).err().unwrap_or(Error::ErrorPage));
            }
            attempts += 1;
            // A script that was stopped for hanging can take ours with it.
            let error = match self.look(tab, pass.clone()).await {
                Err(error @ (Error::Interrupted | Error::Browser(_))) => error,
                result => return result,
            };
            let restless = commits().ok_or(Error::Interrupted)? - first >= READ_ATTEMPTS;
            if attempts == READ_ATTEMPTS || (restless && started.elapsed() > self.timeouts.loading()) {
                return Err(if restless { Error::Restless } else { error });
            }
        }
    }

    /// The notes that are waiting, as drafts.
    pub fn notes(&self) -> Vec<String> {
        let notes = self.tracker.state().take_notes();
        let draft = |(waiting, count): (crate::tabs::Note, u32)| {
            let quote = waiting.quote.filter(|_| self.reveals).map(|quote| {
                let quote = self.driver.secrets.redact(&unicode::one_line(&quote));
                format!(" \"{}\"", unicode::shorten(&quote, MAX_QUOTE_CHARS))
            });
            let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
            note(waiting.text + &times) + &quote.unwrap_or_default()
        };
        notes.into_iter().map(draft).collect()
    }

    /// A node's ref, with what it is if the result may say so, as a draft.
    pub fn mention(&self, snapshot: &Snapshot, index: usize) -> String {
        let name = snapshot
            .page
            .node_id(index)
            .map(|target| reference(self.driver.refs.lock().assign(target, RefUse::Action)));
        let what = self.reveals.then(|| views::describe_node(snapshot, index));
        [name, what].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The error for an element that cannot take an action. `detail` is dropped unless the result may hold it.
    pub fn unfit(&self, subject: &str, why: Unfit, detail: &str) -> Error {
        let detail = (self.reveals && !detail.is_empty()).then(|| detail.to_owned());
        let detail = detail
            .into_iter()
            .chain(self.notes())
            .map(|line| format!("\n{line}"))
            .collect::<Vec<_>>()
            .concat();
        Error::Unfit { subject: subject.to_owned(), why, detail }
    }
}
