//! The mouse at coordinates: `click_at`, `hover_at` and `drag_path`.

use std::collections::HashSet;
use std::time::Duration;

use followspot_browser::input::drag::DragInterception;
use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::input::mouse::{Mouse, MouseButton};
use followspot_browser::input::points::element_at;
use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::tabs::Tab;
use followspot_browser::watchdog::ping;
use followspot_cdp::protocol::input::DispatchDragEventType as DragEvent;
use followspot_page::input::Point;
use followspot_page::snapshot::{NodeId, Snapshot};
use followspot_page::views::control_at;
use tokio::time::{Instant, timeout};

use crate::action::Action;
use crate::call::Call;
use crate::command::ClickAt;
use crate::outcome::{Changes, Error, Output, Result, Summary};

/// The longest move of a drag, in pixels, unless its path would then take over [`MAX_DRAG_STEPS`].
const DRAG_STEP: f64 = 20.0;
/// Each takes a frame, since the browser merges moves that come faster.
const MAX_DRAG_STEPS: f64 = 60.0;
/// A hung frame under an end of a drag leaves that end unnamed.
const HIT_TEST_TIMEOUT: Duration = Duration::from_secs(1);

/// An action at some points of the viewport, with keys held throughout.
struct PointerAction<'a> {
    action: Action<'a>,
    before: Snapshot,
    tab: Tab<'a>,
    // The button comes up before the keys do.
    mouse: Mouse,
    keyboard: Keyboard,
}

impl<'a> PointerAction<'a> {
    async fn begin(call: &'a Call<'a>, points: &[Point], keys: &[String]) -> Result<Self> {
        let (tab, is_mac) = (call.input_tab()?, call.driver.is_mac().await?);
        let keys: Vec<_> =
            keys.iter().map(|key| Key::parse(key, is_mac).map_err(Error::Key)).collect::<Result<_>>()?;
        let (action, before) = Action::on_tab(call, tab).await?;
        let viewport = before.page.documents.first().map(|top| top.info.viewport).unwrap_or_default();
        let (width, height) = (viewport.width().into(), viewport.height().into());
        if let Some(&point) =
            points.iter().find(|point| !(0.0..width).contains(&point.x) || !(0.0..height).contains(&point.y))
        {
            return Err(Error::OutsideViewport { point, width, height });
        }
        // The browser finds the frame under a point from the last picture that it drew.
        if tab.manager.state().frames_in(tab.id).count() > 1 {
            tab.script_context().await?.call(functions::next_frame()).await?;
        }
        tab.update(|tab| tab.input.pointer = points.last().copied());
        let mut keyboard = Keyboard::new(tab.session()?);
        for key in &keys {
            keyboard.down(key);
        }
        let mouse =
            Mouse::new(tab.session()?, points.first().copied().unwrap_or_default(), keyboard.modifiers());
        Ok(Self { action, before, tab, mouse, keyboard })
    }

    /// If a native select is under the pointer, makes its list one that a later click can reach.
    async fn prepare_lists(&mut self, point: Point) -> Result<()> {
        let lists =
            self.before.controls(0..self.before.page.nodes.len()).filter(|(_, role)| *role == "select");
        let documents: HashSet<_> = lists.map(|(index, _)| self.before.page.document_of(index).id).collect();
        if !documents.is_empty() {
            self.action.deliver(self.mouse.move_to(point)).await?;
        }
        for context in
            documents.into_iter().filter_map(|document| self.tab.manager.script_context_of(document))
        {
            let _ = context.call(functions::inline_select_popup()).await;
        }
        Ok(())
    }

    async fn finish(mut self) -> Result<Changes> {
        self.action.deliver(self.mouse.up()).await?;
        self.action.deliver(self.keyboard.release()).await?;
        Ok(self.action.finish().await?.changes)
    }
}

pub async fn click_at(
    call: &Call<'_>,
    ClickAt { point, button, click_count, keys }: &ClickAt,
) -> Result<Output> {
    let mut pointer = PointerAction::begin(call, &[*point], keys).await?;
    pointer.prepare_lists(*point).await?;
    pointer.action.deliver(pointer.mouse.click(button, (*click_count).min(3).into())).await?;
    let within = control_at(&pointer.before, *point)
        .filter(|_| call.reveals)
        .map(|index| call.subject(&pointer.before, index));
    Ok(call.outcome(Summary::ClickedAt { point: *point, within }, pointer.finish().await?))
}

pub async fn hover_at(call: &Call<'_>, point: Point, keys: &[String]) -> Result<Output> {
    let mut pointer = PointerAction::begin(call, &[point], keys).await?;
    pointer.action.idle_wait = Duration::ZERO;
    pointer.action.deliver(pointer.mouse.move_to(point)).await?;
    Ok(call.outcome(Summary::HoveredAt(point), pointer.finish().await?))
}

/// Turns the wheel at a point, by these distances across and down.
pub async fn wheel_at(
    call: &Call<'_>,
    point: Point,
    (across, down): (f64, f64),
    keys: &[String],
) -> Result<()> {
    let mut pointer = PointerAction::begin(call, &[point], keys).await?;
    pointer.mouse.move_to(point);
    pointer.action.deliver(pointer.mouse.wheel(across, down)).await?;
    // The compositor scrolls, and the page hears of it with the next frame.
    let _ = pointer.tab.script_context().await?.call(functions::next_frame()).await;
    pointer.finish().await.map(drop)
}

/// The points that a drag moves to after its first, each with whether it is one of the path's own.
fn drag_steps(path: &[Point]) -> Vec<(Point, bool)> {
    let length = |pair: &[Point]| (pair[1].x - pair[0].x).hypot(pair[1].y - pair[0].y);
    let step = DRAG_STEP.max(path.windows(2).map(length).sum::<f64>() / MAX_DRAG_STEPS);
    let mut steps = Vec::new();
    for pair in path.windows(2) {
        let (from, to, count) = (pair[0], pair[1], (length(pair) / step).ceil());
        for part in (1..u8::MAX).map(|index| f64::from(index) / count).take_while(|part| *part < 1.0) {
            let between = |from: f64, to: f64| (from + (to - from) * part).floor();
            steps.push((Point { x: between(from.x, to.x), y: between(from.y, to.y) }, false));
        }
        steps.push((to, true));
    }
    steps
}

/// What is on top at each point, if the result may say and it is more than the page's background.
async fn subjects_at(call: &Call<'_>, tab: Tab<'_>, points: [Point; 2]) -> Result<[Option<String>; 2]> {
    if !call.reveals {
        return Ok([None, None]);
    }
    let node_at = async |point| {
        let (context, id) = timeout(HIT_TEST_TIMEOUT, element_at(tab, point)).await.ok()??;
        Some(NodeId { document: context.document, id })
    };
    let nodes = <[_; 2]>::from(tokio::join!(node_at(points[0]), node_at(points[1])));
    let snapshot = call.snapshot(tab, SnapshotOptions::viewport_and(nodes.into_iter().flatten())).await?;
    Ok(nodes.map(|node| {
        let index = snapshot.enclosing(snapshot.index_of(node?)?);
        (!matches!(snapshot.page.tag(index), "html" | "body")).then(|| call.subject(&snapshot, index))
    }))
}

pub async fn drag_path(call: &Call<'_>, path: &[Point], keys: &[String]) -> Result<Output> {
    let (Some(&first), Some(&last)) = (path.first(), path.last()) else {
        return Err(Error::Arguments("the path is empty".into()));
    };
    let mut pointer = PointerAction::begin(call, path, keys).await?;
    let [from, to] = subjects_at(call, pointer.tab, [first, last]).await?;
    let PointerAction { action, mouse, keyboard, tab, .. } = &mut pointer;
    let (native, mut entered) = (DragInterception::start(*tab, keyboard.modifiers())?, false);
    mouse.move_to(first);
    action.deliver(mouse.down(MouseButton::Left, 1)).await?;
    // A library starts its drag on the first move past a threshold, and follows only later ones,
    // so the last point is visited twice.
    let hurry_at = call.progress.deadline - call.progress.timeout / 2;
    for (index, (point, is_given)) in drag_steps(path).into_iter().chain([(last, true)]).enumerate() {
        if !is_given && Instant::now() > hurry_at {
            continue;
        }
        if !native.is_dragging() {
            action.deliver(mouse.move_to(point)).await?;
            // The notice of a drag can trail the acknowledgement of the move that starts it.
            if is_given || index == 0 {
                let _ = ping(&tab.session()?).await;
            }
        }
        if native.is_dragging() && !std::mem::replace(&mut entered, true) {
            action.deliver(native.send(DragEvent::DragEnter, point)).await?;
        }
        action.deliver(native.send(DragEvent::DragOver, point)).await?;
    }
    if entered {
        action.deliver(native.send(DragEvent::Drop, last)).await?;
        mouse.forget();
    }
    drop(native);
    Ok(call.outcome(Summary::Dragged((first, from), (last, to)), pointer.finish().await?))
}
