//! The mouse at coordinates: `click_at`, `hover_at` and `drag_path`.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::{Event, Session};
use followspot_page::input::Point;
use followspot_page::snapshot::Snapshot;
use followspot_page::views;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::action::Action;
use crate::answer::UNCHANGED;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::keyboard::Keyboard;
use crate::input::keys::Key;
use crate::input::mouse::{Mouse, MouseButton};
use crate::tabs::TabId;
use crate::tracker::Observer;

#[derive(Debug, Deserialize)]
pub(super) struct Click {
    pub x: f64,
    pub y: f64,
    pub button: MouseButton,
    #[serde(rename = "click_count")]
    pub count: u8,
    pub keys: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Drag {
    pub path: Vec<Point>,
    pub keys: Vec<String>,
}

/// An action at some points of the viewport, with keys held throughout.
struct Gesture<'a> {
    action: Action<'a>,
    before: Snapshot,
    session: Session,
    // The button comes up before the keys do.
    mouse: Mouse,
    keyboard: Keyboard,
}

impl<'a> Gesture<'a> {
    async fn begin(
        call: &'a Call<'a>,
        name: Option<&str>,
        points: &[Point],
        keys: &[String],
    ) -> Result<Self> {
        let tab = call.front_tab(name)?;
        let mac = call.driver.is_mac().await?;
        let keys: Vec<_> = keys.iter().map(|key| Key::parse(key, mac)).collect::<Result<_>>()?;
        let (action, before) = Action::on_tab(call, tab).await?;
        let viewport = before.page.documents.first().map(|top| top.info.viewport).unwrap_or_default();
        let (width, height) = (viewport.width(), viewport.height());
        let is_outside = |point: &&Point| {
            !(0.0..width.into()).contains(&point.x) || !(0.0..height.into()).contains(&point.y)
        };
        if let Some(Point { x, y }) = points.iter().find(is_outside).copied() {
            return Err(Error::Outside { x, y, width, height });
        }
        // The browser finds the frame under a point from the last picture that it drew.
        if call.tracker.state().frames.values().any(|frame| frame.tab == tab && frame.parent.is_some()) {
            call.tracker.top_world(tab).await?.call::<IgnoredAny, _>("drawn", ()).await?;
        }
        call.tracker.update(|state| state.tab_mut(tab).map(|tab| tab.pointer = points.last().copied()));
        let session = call.session(tab)?;
        let mut keyboard = Keyboard::new(session.clone());
        for key in &keys {
            keyboard.down(key);
        }
        let mouse =
            Mouse::new(session.clone(), points.first().copied().unwrap_or_default(), keyboard.modifiers());
        Ok(Self { action, before, session, mouse, keyboard })
    }

    /// If a native select is under the pointer, makes its list one that a later click can reach.
    async fn prepare_lists(&mut self, call: &Call<'_>, point: Point) -> Result<()> {
        let lists =
            self.before.controls(0..self.before.page.nodes.len()).filter(|(_, role)| *role == "select");
        let documents: HashSet<_> = lists.map(|(index, _)| self.before.page.document_of(index).id).collect();
        if !documents.is_empty() {
            self.action.deliver(self.mouse.move_to(point)).await?;
        }
        for document in documents {
            let world = call.tracker.state().frame_of(document).map(|(_, world)| world.clone());
            if let Some(world) = world {
                let _ = world.call::<IgnoredAny, _>("drawListInPage", ()).await;
            }
        }
        Ok(())
    }

    async fn end(mut self, call: &Call<'_>, done: &str) -> Result<String> {
        self.action.deliver(self.mouse.up()).await?;
        self.action.deliver(self.keyboard.release()).await?;
        Ok(self.action.finish().await?.answer(call, done, UNCHANGED))
    }
}

pub(super) async fn click_at(call: &Call<'_>, name: Option<&str>, click: &Click) -> Result<String> {
    let point = Point { x: click.x, y: click.y };
    let mut gesture = Gesture::begin(call, name, &[point], &click.keys).await?;
    gesture.prepare_lists(call, point).await?;
    let ack = gesture.mouse.click(&click.button, click.count.min(3).into());
    gesture.action.deliver(ack).await?;
    let on = views::control_at(&gesture.before, point)
        .filter(|_| call.reveals)
        .map(|index| format!(", within {}", call.mention(&gesture.before, index)));
    gesture.end(call, &format!("Clicked at ({}, {}){}.", point.x, point.y, on.unwrap_or_default())).await
}

pub(super) async fn hover_at(
    call: &Call<'_>,
    name: Option<&str>,
    point: Point,
    keys: &[String],
) -> Result<String> {
    let mut gesture = Gesture::begin(call, name, &[point], keys).await?;
    gesture.action.linger = Duration::ZERO;
    let ack = gesture.mouse.move_to(point);
    gesture.action.deliver(ack).await?;
    gesture.end(call, &format!("The mouse is at ({}, {}).", point.x, point.y)).await
}

/// Turns the wheel at a point of the active tab, by these distances across and down.
pub(super) async fn wheel_at(
    call: &Call<'_>,
    point: Point,
    by: (f64, f64),
    keys: &[String],
) -> Result<String> {
    let mut gesture = Gesture::begin(call, None, &[point], keys).await?;
    gesture.mouse.move_to(point);
    gesture.action.deliver(gesture.mouse.wheel(by.0, by.1)).await?;
    // The compositor scrolls, and the page hears of it with the next frame.
    let _ = call.tracker.top_world(call.tab(None)?).await?.call::<IgnoredAny, _>("drawn", ()).await;
    gesture.end(call, "Turned the wheel.").await
}

/// What is being dragged, once the page has started a drag and drop of its own.
#[derive(Default)]
struct Dragged(Mutex<Option<Value>>);

impl Observer for Dragged {
    fn event(&self, _: Option<TabId>, event: &Event) {
        if event.method == "Input.dragIntercepted" {
            *self.0.lock() = event.parse::<Value>().map(|mut params| params["data"].take());
        }
    }
}

/// The system would run a drag and drop in a loop that only a real mouse ends, so the browser hands
/// it to us for as long as this lives.
struct Interception<'a> {
    call: &'a Call<'a>,
    session: Session,
    dragged: Arc<Dragged>,
}

impl<'a> Interception<'a> {
    fn new(call: &'a Call<'a>, session: Session) -> Self {
        let dragged = Arc::new(Dragged::default());
        call.driver.observe(&(dragged.clone() as Arc<dyn Observer>));
        session.post_raw("Input.setInterceptDrags", json!({ "enabled": true }));
        Self { call, session, dragged }
    }

    fn is_dragging(&self) -> bool {
        self.dragged.0.lock().is_some()
    }

    fn send(&self, kind: &str, at: Point, modifiers: i64) -> crate::input::keyboard::Ack {
        let data = if kind == "drop" { self.dragged.0.lock().take() } else { self.dragged.0.lock().clone() };
        self.session.send_raw(
            "Input.dispatchDragEvent",
            json!({ "type": kind, "x": at.x, "y": at.y, "data": data, "modifiers": modifiers }),
        )
    }
}

impl Drop for Interception<'_> {
    fn drop(&mut self) {
        if self.is_dragging() {
            self.send("dragCancel", Point::default(), 0);
        }
        self.session.post_raw("Input.setInterceptDrags", json!({ "enabled": false }));
        self.call.driver.unobserve(&(self.dragged.clone() as Arc<dyn Observer>));
    }
}

pub(super) async fn drag_path(call: &Call<'_>, name: Option<&str>, drag: &Drag) -> Result<String> {
    let (Some(&first), Some(&last)) = (drag.path.first(), drag.path.last()) else {
        return Err(Error::Arguments("the path is empty".into()));
    };
    let mut gesture = Gesture::begin(call, name, &drag.path, &drag.keys).await?;
    let Gesture { action, mouse, keyboard, session, .. } = &mut gesture;
    let (native, modifiers) = (Interception::new(call, session.clone()), keyboard.modifiers());
    mouse.move_to(first);
    action.deliver(mouse.down(MouseButton::Left, 1)).await?;
    let mut entered = false;
    // A library starts its drag on the first move past a threshold, and follows only later ones,
    // so the last point is visited twice.
    for &point in drag.path[1..].iter().chain([&last]) {
        if !native.is_dragging() {
            action.deliver(mouse.move_to(point)).await?;
            // The notice of a drag can trail the move's acknowledgement.
            let _ = crate::watchdog::ping(session).await;
        }
        if native.is_dragging() {
            if !std::mem::replace(&mut entered, true) {
                action.deliver(native.send("dragEnter", point, modifiers)).await?;
            }
            action.deliver(native.send("dragOver", point, modifiers)).await?;
        }
    }
    if entered {
        action.deliver(native.send("drop", last, modifiers)).await?;
        mouse.forget();
    }
    drop(native);
    gesture.end(call, &format!("Dragged from ({}, {}) to ({}, {}).", first.x, first.y, last.x, last.y)).await
}
