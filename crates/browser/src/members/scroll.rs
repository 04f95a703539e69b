//! `scroll` and `scroll_to`.

use std::time::Duration;

use followspot_page::input::{Point, ScrollResult};
use followspot_page::model_text::reference;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::NodeId;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::action::Action;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::mouse::Mouse;
use crate::tabs::TabId;

/// Past any page, and within what the browser's scroll offsets hold.
const MAX_AMOUNT: f64 = 30_000_000.0;
const MAX_FRAMES_TRIED: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    /// Whether it is across, its sign, and its name.
    fn parts(self) -> (bool, f64, &'static str) {
        match self {
            Self::Up => (false, -1.0, "up"),
            Self::Down => (false, 1.0, "down"),
            Self::Left => (true, -1.0, "left"),
            Self::Right => (true, 1.0, "right"),
        }
    }
}

/// Scrolls the first pane that can move, going into frames and back out as a wheel would.
async fn scroll_pane(
    call: &Call<'_>,
    tab: TabId,
    direction: Direction,
    amount: f64,
) -> Result<Option<String>> {
    let (across, sign, word) = direction.parts();
    let pointer = call.tracker.state().tab(tab).and_then(|tab| tab.pointer);
    let (mut path, mut tried) = (vec![(call.tracker.top_world(tab).await?, pointer)], Vec::new());
    while let Some((world, pointer)) = path.last().cloned().filter(|_| tried.len() < MAX_FRAMES_TRIED) {
        let scrolled = world.call("scrollBy", (across, sign, amount, pointer, &tried));
        let drawn = world.call::<IgnoredAny, _>("drawn", ());
        match scrolled.await? {
            ScrollResult::Moved { by, position, range, pane } => {
                let what = match pane {
                    Some(id) => format!(
                        "pane {}",
                        reference(
                            call.driver
                                .refs
                                .lock()
                                .assign(NodeId { document: world.document, id }, RefUse::Action)
                        )
                    ),
                    None => if path.len() > 1 { "frame" } else { "page" }.to_owned(),
                };
                let end = if position >= range - 1.0 { ", the end" } else { "" };
                let _ = drawn.await;
                return Ok(Some(format!(
                    "Scrolled the {what} {word} {by:.0} px, to {position:.0} of {range:.0}{end}."
                )));
            }
            ScrollResult::Frame { frame, pointer } => {
                path.extend(call.tracker.world(&frame).await.ok().map(|world| (world, pointer)));
                tried.push(frame);
            }
            ScrollResult::Stuck => drop(path.pop()),
        }
    }
    Ok(None)
}

pub(super) async fn scroll(
    call: &Call<'_>,
    name: Option<&str>,
    direction: Direction,
    amount: f64,
) -> Result<String> {
    let tab = call.front_tab(name)?;
    let (mut action, before) = Action::on_tab(call, tab).await?;
    action.linger = Duration::ZERO;
    if let Some(done) = scroll_pane(call, tab, direction, amount.min(MAX_AMOUNT)).await? {
        return Ok(action.finish().await?.answer(call, &done, ""));
    }
    // A map, or a list with a scrollbar of its own making, moves only for a real wheel.
    let (across, sign, word) = direction.parts();
    let viewport = before.page.documents.first().map(|top| top.info.viewport).unwrap_or_default();
    let middle = Point { x: f64::from(viewport.width()) / 2.0, y: f64::from(viewport.height()) / 2.0 };
    let pointer = call.tracker.state().tab(tab).and_then(|tab| tab.pointer).unwrap_or(middle);
    let distance = sign * if amount > 0.0 { amount.min(MAX_AMOUNT) } else { middle.y };
    let (x, y) = if across { (distance, 0.0) } else { (0.0, distance) };
    action.deliver(Mouse::new(call.session(tab)?, pointer, 0).wheel(x, y)).await?;
    let _ = call.tracker.top_world(tab).await?.call::<IgnoredAny, _>("drawn", ()).await;
    let outcome = action.finish().await?;
    let done = if outcome.changes.is_empty() {
        format!("Nothing here scrolls further {word}.")
    } else {
        format!("Turned the wheel {word}.")
    };
    Ok(outcome.answer(call, &done, ""))
}

pub(super) async fn scroll_to(call: &Call<'_>, name: Option<&str>, target: &str) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, RefUse::Action)?;
    let (mut action, _) = Action::on_tab(call, located.tab).await?;
    action.linger = Duration::ZERO;
    let (there, drawn) = (
        located.world.call::<Option<bool>, _>("scrollTo", (located.target.id,)),
        located.world.call::<IgnoredAny, _>("drawn", ()),
    );
    match there.await {
        Ok(Some(true)) => drop(drawn.await),
        Ok(Some(false)) => return Err(call.unfit(&reference(located.name), crate::error::Unfit::Unseen, "")),
        Ok(None) | Err(Error::Interrupted) => return Err(Error::Stale(located.name)),
        Err(error) => return Err(error),
    }
    let outcome = action.finish().await?;
    if let Some(tab) = call.tracker.state().tab_mut(located.tab) {
        tab.resume = Some(located.target);
    }
    Ok(outcome.answer(call, &format!("Scrolled to {}.", reference(located.name)), ""))
}
