//! HTML drag and drop. The system would run it in a loop that only a real mouse ends, so the
//! browser is asked to hand it to us.

use std::sync::Arc;

use followspot_cdp::protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DragData, EventDragIntercepted, SetInterceptDragsParams,
};
use followspot_cdp::{Event, Session};
use followspot_page::input::Point;
use parking_lot::Mutex;

use super::keyboard::Ack;
use crate::error::Result;
use crate::state::TabId;
use crate::tabs::{Observer, Tab};

/// What is being dragged, once the page has started a drag and drop of its own.
#[derive(Default)]
struct Dragged(Mutex<Option<DragData>>);

impl Observer for Dragged {
    fn event(&self, _: Option<TabId>, event: &Event) {
        if event.method == "Input.dragIntercepted" {
            *self.0.lock() = event.parse::<EventDragIntercepted>().map(|event| event.data);
        }
    }
}

/// Intercepts drags for as long as it lives.
pub struct DragInterception<'a> {
    tab: Tab<'a>,
    session: Session,
    modifiers: i64,
    dragged: Arc<Dragged>,
}

impl<'a> DragInterception<'a> {
    pub fn start(tab: Tab<'a>, modifiers: i64) -> Result<Self> {
        let (session, dragged) = (tab.session()?, Arc::new(Dragged::default()));
        tab.manager.observe(dragged.clone());
        session.post(SetInterceptDragsParams::new(true));
        Ok(Self { tab, session, modifiers, dragged })
    }

    pub fn is_dragging(&self) -> bool {
        self.dragged.0.lock().is_some()
    }

    /// Sends nothing unless something is being dragged.
    pub fn send(&self, kind: DispatchDragEventType, Point { x, y }: Point) -> Option<Ack> {
        let mut dragged = self.dragged.0.lock();
        let data = if kind == DispatchDragEventType::Drop { dragged.take() } else { dragged.clone() }?;
        Some(self.session.send_as(DispatchDragEventParams {
            r#type: kind,
            x,
            y,
            data,
            modifiers: Some(self.modifiers),
        }))
    }
}

impl Drop for DragInterception<'_> {
    fn drop(&mut self) {
        self.send(DispatchDragEventType::DragCancel, Point::default());
        self.session.post(SetInterceptDragsParams::new(false));
        self.tab.manager.unobserve(&self.dragged);
    }
}
