//! `scroll` and `scroll_to`.

use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::input::mouse::Mouse;
use followspot_browser::script::functions;
use followspot_browser::tabs::Tab;
use followspot_page::input::{Point, ScrollResult};
use followspot_page::model_text::reference;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::NodeId;
use followspot_page::views::MinorChange;

use crate::action::Action;
use crate::call::Call;
use crate::command::Direction;
use crate::outcome::{Details, ElementProblem, Error, Output, Result, ScrollArea, Summary};

/// Past any page, and within what the browser's scroll offsets hold.
const MAX_AMOUNT: f64 = 30_000_000.0;
/// A model that sends less than this was probably counting wheel clicks or screens.
const SMALL_AMOUNT: f64 = 30.0;
const MAX_FRAMES_TRIED: usize = 20;

/// Whether it is across, and its sign.
fn axis(direction: Direction) -> (bool, f64) {
    let sign = if matches!(direction, Direction::Up | Direction::Left) { -1.0 } else { 1.0 };
    (matches!(direction, Direction::Left | Direction::Right), sign)
}

/// Scrolls the first pane that can move, going into frames and back out as a wheel would.
async fn scroll_pane(
    call: &Call<'_>,
    tab: Tab<'_>,
    direction: Direction,
    amount: f64,
) -> Result<Option<Summary>> {
    let (across, sign) = axis(direction);
    let (mut path, mut tried) =
        (vec![(tab.script_context().await?, tab.get(|tab| tab.input.pointer)?)], Vec::new());
    while let Some((context, pointer)) = path.last().cloned().filter(|_| tried.len() < MAX_FRAMES_TRIED) {
        let scrolled = context.call(functions::scroll_by(across, sign, amount, pointer, &tried));
        let drawn = context.call(functions::next_frame());
        match scrolled.await? {
            ScrollResult::Moved { by, position, range, pane } => {
                let area = match pane.map(|id| NodeId { document: context.document, id }) {
                    Some(pane) => ScrollArea::Pane(call.driver.refs.lock().assign(pane, RefUse::Action)),
                    None if path.len() > 1 => ScrollArea::Frame,
                    None => ScrollArea::Page,
                };
                let _ = drawn.await;
                return Ok(Some(Summary::Scrolled { area, direction, by, position, range }));
            }
            ScrollResult::Frame { frame, pointer } => {
                path.extend(tab.manager.script_context(&frame).await.ok().map(|context| (context, pointer)));
                tried.push(frame);
            }
            ScrollResult::Stuck => drop(path.pop()),
        }
    }
    Ok(None)
}

pub async fn scroll(call: &Call<'_>, direction: Direction, amount: f64) -> Result<Output> {
    let (tab, amount) = (call.input_tab()?, amount.min(MAX_AMOUNT));
    let (mut action, before) = Action::on_tab(call, tab).await?;
    action.idle_wait = Duration::ZERO;
    let outcome = |summary, changes| {
        let is_small = amount > 0.0 && amount < SMALL_AMOUNT;
        call.outcome(if is_small { Summary::SmallScroll(Box::new(summary)) } else { summary }, changes)
    };
    if let Some(summary) = scroll_pane(call, tab, direction, amount).await? {
        return Ok(outcome(summary, action.finish().await?.changes));
    }
    // A map, or a list with a scrollbar of its own making, moves only for a real wheel.
    let viewport = before.page.documents.first().map(|top| top.info.viewport).unwrap_or_default();
    let middle = Point { x: f64::from(viewport.width()) / 2.0, y: f64::from(viewport.height()) / 2.0 };
    let (pointer, (across, sign)) = (tab.get(|tab| tab.input.pointer)?.unwrap_or(middle), axis(direction));
    let distance = sign * if amount > 0.0 { amount } else { middle.y };
    let (x, y) = if across { (distance, 0.0) } else { (0.0, distance) };
    action.deliver(Mouse::new(tab.session()?, pointer, 0).wheel(x, y)).await?;
    let _ = tab.script_context().await?.call(functions::next_frame()).await;
    let changes = action.finish().await?.changes;
    let at_end = changes.is_empty() && !matches!(changes.minor, MinorChange::Scrolled | MinorChange::Unknown);
    Ok(outcome(if at_end { Summary::AtScrollEnd(direction) } else { Summary::Wheeled(direction) }, changes))
}

pub async fn scroll_to(call: &Call<'_>, target: &str) -> Result<Output> {
    let element = call.target(target)?;
    let (mut action, _) = Action::on_tab(call, element.tab).await?;
    action.idle_wait = Duration::ZERO;
    let (scrolled, drawn) = (
        element.context.call(functions::scroll_to(element.node.id)),
        element.context.call(functions::next_frame()),
    );
    match scrolled.await {
        Ok(Some(true)) => drop(drawn.await),
        Ok(Some(false)) => {
            return Err(call.refuse(&reference(element.name), ElementProblem::NotVisible, Details::None));
        }
        Ok(None) | Err(BrowserError::Interrupted) => return Err(Error::StaleRef(element.name)),
        Err(error) => return Err(error.into()),
    }
    let changes = action.finish().await?.changes;
    element.tab.update(|tab| tab.input.read_from = Some(element.node));
    Ok(call.outcome(Summary::ScrolledTo(element.name), changes))
}
