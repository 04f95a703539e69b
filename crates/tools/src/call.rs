//! What a running command has at hand: its tab, its elements, snapshots, and what it may reveal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use followspot_browser::Error as BrowserError;
use followspot_browser::progress::Progress;
use followspot_browser::script::ScriptContext;
use followspot_browser::snapshot::{self, SnapshotOptions};
use followspot_browser::state::{Navigation, Notice, State, TabId};
use followspot_browser::tabs::Tab;
use followspot_page::model_text::reference;
use followspot_page::refs::{Ref, RefLookup, RefUse};
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views::describe_node;
use followspot_text::unicode;
use parking_lot::Mutex;

use crate::command::{CommandKind, Request};
use crate::driver::Driver;
use crate::outcome::{Changes, Details, ElementProblem, Error, Outcome, Output, Result, Summary};

const MAX_QUOTE_CHARS: usize = 300;

pub struct Call<'a> {
    pub driver: &'a Driver,
    pub progress: &'a Progress,
    /// Its result may hold page content.
    pub reveals: bool,
    /// The tab that it names.
    tab_id: Option<&'a str>,
    approved_at: Mutex<Option<u64>>,
    input_sent: AtomicBool,
}

/// An element that a ref names.
#[derive(Clone)]
pub struct Element<'a> {
    pub name: Ref,
    pub node: NodeId,
    pub tab: Tab<'a>,
    pub context: Arc<ScriptContext>,
}

/// The tab with this name; the active one if there is none.
pub fn resolve_tab(state: &State, name: Option<&str>) -> Result<TabId> {
    match name {
        _ if state.is_disconnected() => Err(BrowserError::Disconnected.into()),
        Some(name) => state.find_tab(name).ok_or(Error::UnknownTab),
        None => state.active().ok_or(Error::NoTab),
    }
}

impl<'a> Call<'a> {
    pub fn new(driver: &'a Driver, progress: &'a Progress, request: &'a Request) -> Self {
        let reveals = request.reveals || request.command.kind() == CommandKind::Read;
        let approved_at = Mutex::new(request.approved_at.filter(|_| request.command.depends_on_document()));
        Self {
            driver,
            progress,
            reveals,
            tab_id: request.tab_id.as_deref(),
            approved_at,
            input_sent: false.into(),
        }
    }

    pub fn input_sent(&self) -> bool {
        self.input_sent.load(Ordering::Relaxed)
    }

    pub fn set_input_sent(&self, sent: bool) {
        self.input_sent.store(sent, Ordering::Relaxed);
    }

    /// Until its first input, a call must find the tab and the document that it was approved for.
    pub fn check_approval(&self, tab: Tab) -> Result<()> {
        let Some(approved_at) = self.approved_at.lock().filter(|_| !self.input_sent()) else { return Ok(()) };
        let switched_at = if self.tab_id.is_none() { tab.manager.state().active_since() } else { 0 };
        if approved_at < tab.get(|tab| tab.document_since)?.max(switched_at) {
            Err(Error::ApprovalOutdated)
        } else {
            Ok(())
        }
    }

    /// For a call that is about to leave the document itself.
    pub fn forget_approval(&self) {
        self.approved_at.lock().take();
    }

    pub fn handle(&self, id: TabId) -> Tab<'a> {
        Tab { id, manager: &self.driver.tabs, progress: self.progress }
    }

    /// The tab that the call names, whatever state it is in.
    pub fn any_tab(&self) -> Result<Tab<'a>> {
        resolve_tab(&self.driver.tabs.state(), self.tab_id).map(|id| self.handle(id))
    }

    /// The same, if it can be read.
    pub fn tab(&self) -> Result<Tab<'a>> {
        let tab = self.any_tab()?;
        if tab.get(|tab| tab.crashed)? {
            return Err(BrowserError::Crashed(tab.id).into());
        }
        if tab.top(|top| top.document.is_error_page && top.navigation == Navigation::Idle)? {
            return Err(BrowserError::ErrorPage.into());
        }
        self.progress.set_tab(tab.id, true);
        Ok(tab)
    }

    /// The same for a capture, which brings the tab to the front.
    pub fn front_tab(&self) -> Result<Tab<'a>> {
        let tab = self.tab()?;
        self.check_approval(tab)?;
        self.driver.tabs.bring_to_front(tab.id);
        self.progress.needs_paint.store(true, Ordering::Relaxed);
        Ok(tab)
    }

    /// The same for input, which must not go to another tab than the model expects.
    pub fn input_tab(&self) -> Result<Tab<'a>> {
        match self.tab_id.is_none().then(|| self.driver.tabs.state().take_lost_tab()).flatten() {
            Some((closed, active)) => Err(Error::TabLost { closed, active }),
            None => self.front_tab(),
        }
    }

    pub fn element(&self, tab: Tab, text: &str, purpose: RefUse) -> Result<Element<'a>> {
        let name = Ref::parse(text).ok_or(Error::UnknownRef)?;
        let node = match self.driver.refs.lock().lookup(name) {
            RefLookup::Found(_, RefUse::Scope) if purpose == RefUse::Action => {
                return Err(Error::RefIsScope(name));
            }
            RefLookup::Found(_, RefUse::Action) if purpose == RefUse::Scope => {
                return Err(Error::RefIsNoScope(name));
            }
            RefLookup::Found(node, _) => node,
            RefLookup::Stale => return Err(Error::StaleRef(name)),
            RefLookup::Unknown => return Err(Error::UnknownRef),
        };
        let element = self.locate(name, node)?;
        if element.tab.id == tab.id { Ok(element) } else { Err(Error::RefInOtherTab(name, element.tab.id)) }
    }

    /// The element that input is for.
    pub fn target(&self, text: &str) -> Result<Element<'a>> {
        self.element(self.input_tab()?, text, RefUse::Action)
    }

    /// A node of a snapshot, as if the model had named it.
    pub fn element_at(&self, snapshot: &Snapshot, index: usize) -> Result<Element<'a>> {
        let node = snapshot.page.node_id(index).ok_or(BrowserError::Interrupted)?;
        let name = self.driver.refs.lock().assign(node, RefUse::Action);
        self.locate(name, node)
    }

    fn locate(&self, name: Ref, node: NodeId) -> Result<Element<'a>> {
        let tab = self.driver.tabs.state().frame_of(node.document).map(|frame| self.handle(frame.tab));
        let (tab, context) =
            tab.zip(self.driver.tabs.script_context_of(node.document)).ok_or(Error::StaleRef(name))?;
        Ok(Element { name, node, tab, context })
    }

    pub async fn snapshot(&self, tab: Tab<'_>, options: SnapshotOptions) -> Result<Snapshot> {
        let snapshot = snapshot::take(tab, &self.driver.privacy, options).await?;
        self.check_approval(tab).map(|()| snapshot)
    }

    /// A snapshot of whichever document the tab ends up on.
    pub async fn snapshot_when_loaded(&self, tab: Tab<'_>, options: &SnapshotOptions) -> Result<Snapshot> {
        let snapshot = snapshot::take_when_loaded(tab, &self.driver.privacy, options).await?;
        self.check_approval(tab).map(|()| snapshot)
    }

    pub fn redact(&self, text: &str) -> String {
        self.driver.privacy.secrets.redact(text)
    }

    /// The notices that are waiting, with only what the result may hold of the page's words.
    pub fn take_notices(&self) -> Vec<(Notice, u32)> {
        let mut notices = self.driver.tabs.state().notices.take(|_| true);
        for text in notices.iter_mut().filter_map(|(notice, _)| notice.page_text()) {
            let quote = if self.reveals { self.redact(&unicode::one_line(text)) } else { String::new() };
            *text = unicode::shorten(&quote, MAX_QUOTE_CHARS).into_owned();
        }
        notices
    }

    /// A node's ref, with what it is if the result may say so.
    pub fn subject(&self, snapshot: &Snapshot, index: usize) -> String {
        let name = snapshot
            .page
            .node_id(index)
            .map(|node| reference(self.driver.refs.lock().assign(node, RefUse::Action)));
        [name, self.reveals.then(|| describe_node(snapshot, index))]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn outcome(&self, summary: Summary, changes: Changes) -> Output {
        Output::Outcome(Box::new(Outcome {
            summary,
            changes,
            notices: Vec::new(),
            is_compared: self.reveals,
        }))
    }

    /// The error for an element that cannot take an action, or did not.
    pub fn refuse(&self, subject: &str, problem: ElementProblem, details: Details) -> Error {
        let details = Box::new(if self.reveals { details } else { Details::None });
        Error::Element { subject: subject.to_owned(), problem, details, notices: self.take_notices() }
    }
}
