//! One frame's state: its document, and its navigation to the next.

use followspot_page::snapshot::DocumentId;
use followspot_policy::Refusal;
use tokio::time::Instant;

use super::TabId;

/// The isolated world in which the page script runs, in one document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ContextId {
    pub session: String,
    pub id: i64,
    /// Unlike `id`, it is not reused by the next process.
    pub unique_id: String,
    pub document: DocumentId,
}

/// How far a frame's navigation to another document has come.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Navigation {
    #[default]
    Idle,
    /// The page has asked for one, which may never start.
    Requested(Instant),
    /// It is under way, with this loader id.
    Started(String),
}

/// How a frame's latest navigation ended, if not with a document from the server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NavigationFailure {
    Refused(Refusal),
    ExternalUrl,
    Download,
    /// With Chromium's error code.
    Network(String),
}

/// The request for a document.
#[derive(Debug, Clone, Copy, Default)]
pub struct DocumentRequest {
    /// The navigation has got past `beforeunload`.
    pub sent: bool,
    pub is_post: bool,
    pub status: Option<u16>,
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    /// `DOMContentLoaded` has yet to fire, and loading has not stopped.
    pub parsing: bool,
    /// It has neither painted nor finished loading.
    pub unpainted: bool,
    pub is_error_page: bool,
    pub mime_type: String,
    pub request: DocumentRequest,
}

#[derive(Debug)]
pub struct Frame {
    pub id: String,
    pub tab: TabId,
    pub parent: Option<String>,
    pub session: String,
    /// For an error page, the URL that failed.
    pub url: String,
    pub document: Document,
    pub context: Option<ContextId>,
    /// The unique id of the context that the page's own scripts run in.
    pub page_context: String,
    /// How many documents it has committed, and when the last.
    pub commits: u32,
    pub committed: Instant,
    pub navigation: Navigation,
    pub next_request: DocumentRequest,
    pub failure: Option<NavigationFailure>,
    /// How many documents committed while a reload of the one before was about to replace them.
    pub superseded: u32,
    /// The loader id of a reload that has started.
    pub(super) reload: Option<String>,
}

impl Frame {
    pub(super) fn new(id: &str, tab: TabId, now: Instant) -> Self {
        let (parent, session, url, document, context, page_context) = Default::default();
        let (commits, navigation, next_request, failure, superseded, reload) = Default::default();
        let (id, committed) = (id.to_owned(), now);
        Self {
            id,
            tab,
            parent,
            session,
            url,
            document,
            context,
            page_context,
            commits,
            committed,
            navigation,
            next_request,
            failure,
            superseded,
            reload,
        }
    }

    pub fn is_navigating(&self) -> bool {
        matches!(self.navigation, Navigation::Started(_))
    }

    /// Whether it is a child frame that is still loading.
    pub fn is_loading_child(&self) -> bool {
        self.parent.is_some() && (self.document.parsing || self.is_navigating())
    }

    pub fn request_navigation(&mut self, now: Instant) {
        (self.navigation, self.failure) = (Navigation::Requested(now), None);
    }

    pub(super) fn start_navigation(&mut self, loader: String) {
        let started = Navigation::Started(loader);
        if self.navigation != started {
            (self.navigation, self.failure, self.next_request) = (started, None, DocumentRequest::default());
        }
    }

    /// A navigation that is about to commit cannot be cancelled, so one that starts then commits after it.
    pub(super) fn end_navigation(&mut self, loader: &str) {
        match (&self.navigation, self.reload.take()) {
            (Navigation::Started(next), Some(reload)) if next != loader && reload == loader => return,
            (Navigation::Started(next), Some(reload)) if next != loader && reload == *next => {
                self.superseded += 1;
            }
            _ => {}
        }
        self.navigation = Navigation::Idle;
    }
}
