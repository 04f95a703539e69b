//! Keeps events in order, and ties each to the tool call that caused it.

use std::collections::HashMap;
use std::sync::Arc;

use followspot_browser::state::TabId;
use followspot_recorder::events::{Activity, EventSink, Location, Reservation};
use followspot_tools::{CommandKind, Driver};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};

use crate::frames::{self, FrameEvent, FrameSelectors};
use crate::typing::TypingStep;

pub struct Timeline {
    pub driver: Arc<Driver>,
    pub sink: Arc<dyn EventSink>,
    pub selectors: Arc<FrameSelectors>,
    /// The id of the latest call that could change a page.
    pub call_id: Option<String>,
    pub running: Option<CommandKind>,
    /// The tab in which something last happened.
    pub last_tab: Option<TabId>,
    pub typing: Option<TypingStep>,
    /// The end of each tab's queue of scans and inspections. A tab that hangs holds up only its own.
    tasks: HashMap<TabId, Shared<BoxFuture<'static, ()>>>,
}

impl Timeline {
    pub fn new(driver: Arc<Driver>, sink: Arc<dyn EventSink>) -> Self {
        let selectors = Arc::new(FrameSelectors::new(driver.tabs.clone()));
        let (call_id, running, last_tab, typing, tasks) = Default::default();
        Self { driver, sink, selectors, call_id, running, last_tab, typing, tasks }
    }

    pub fn location(&self, tab: TabId, frame: Option<&str>) -> Location {
        frames::location(&self.driver.tabs.state(), tab, frame)
    }

    pub fn in_frame(&self, reservation: Reservation, tab: TabId, frame: &str) -> FrameEvent {
        FrameEvent { reservation, tab, frame: frame.to_owned(), location: self.location(tab, Some(frame)) }
    }

    /// Reserves an event that ends any typing before it.
    pub fn reserve(&mut self) -> Reservation {
        self.end_typing();
        self.sink.reserve(self.call_id.clone())
    }

    /// Reserves an event that a page can raise at will, and that holds about `bytes`.
    pub fn try_reserve(&self, bytes: usize) -> Option<Reservation> {
        self.sink.try_reserve(self.call_id.clone(), bytes)
    }

    /// Publishes at once, unless the frame's selector has to be asked for.
    pub fn publish(&mut self, event: FrameEvent, activity: Activity) {
        match self.selectors.path(&event.frame) {
            Some(path) => event.reservation.fill(event.location, frames::with_path(activity, Some(&path))),
            None => self.queue(event.tab, self.selectors.clone().publish(event, activity)),
        }
    }

    pub fn end_typing(&mut self) {
        if let Some((event, activity)) = self.typing.take().map(TypingStep::finish) {
            self.publish(event, activity);
        }
    }

    pub fn tick(&mut self) {
        if self.running.is_none() && self.typing.as_ref().is_some_and(TypingStep::is_idle) {
            self.end_typing();
        }
        self.tasks.retain(|_, task| task.clone().now_or_never().is_none());
        self.selectors.forget_detached();
    }

    /// Runs `task` after the tab's earlier ones.
    pub fn queue(&mut self, tab: TabId, task: impl Future<Output = ()> + Send + 'static) {
        let earlier = join_all(self.tasks.remove(&tab));
        self.tasks.insert(tab, tokio::spawn(earlier.then(|_| task)).map(drop).boxed().shared());
    }

    /// Resolves when the tasks that are queued now in the `wanted` tabs have ended.
    pub fn tasks_done(&self, wanted: impl Fn(TabId) -> bool) -> BoxFuture<'static, ()> {
        join_all(self.tasks.iter().filter(|(tab, _)| wanted(**tab)).map(|(_, task)| task.clone()))
            .map(drop)
            .boxed()
    }
}
