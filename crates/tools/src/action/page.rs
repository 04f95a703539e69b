//! Describes the page that a navigation, a popup or a tab switch has brought up, once it has started.

use std::time::Duration;

use followspot_browser::idle::{ContentLevel, IdleWait, PendingWork, next_timer, pause};
use followspot_browser::navigation::wait_for_page;
use followspot_browser::script::functions::{self, TimerScope};
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::state::Frame;
use followspot_browser::tabs::Tab;
use followspot_page::facts::Extent;
use followspot_page::snapshot::{Snapshot, VisibleContent};
use followspot_page::views::{ViewportOutline, display_url, title_and_url};
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::call::Call;
use crate::outcome::{Changes, PageSource, PageSummary, Result};

/// A viewport with less text than this may be an application's shell, without its data.
const MIN_CONTENT_BYTES: usize = 200;
/// An application gets this many times `timeouts.loading` to start.
const START_FACTOR: u32 = 2;
/// Long enough for work that has no timer or request to show for it, such as a framework's next render.
const QUIET_MS: u32 = 50;
/// What is left of the call's time for a last snapshot.
const RESERVE: Duration = Duration::from_secs(2);

fn level_of(content: VisibleContent) -> ContentLevel {
    match content {
        VisibleContent { text_bytes: 0, has_objects: false, .. } => ContentLevel::Empty,
        VisibleContent { text_bytes: MIN_CONTENT_BYTES.., has_placeholder: false, .. } => ContentLevel::Full,
        _ => ContentLevel::Partial,
    }
}

/// Whether the page itself shows that more is to come.
fn is_placeholder(content: VisibleContent) -> bool {
    content.has_placeholder || level_of(content) == ContentLevel::Empty
}

fn has_requests(tab: Tab) -> bool {
    tab.get(|tab| tab.requests.is_loading(Instant::now())).unwrap_or(false)
}

/// What the page has been doing since a snapshot that began to watch it.
async fn pending_work(tab: Tab<'_>, shown: VisibleContent) -> followspot_browser::Result<PendingWork> {
    let context = tab.script_context().await?;
    let mutating = context.call(functions::next_mutation(QUIET_MS, 0)).await?;
    let mut work = PendingWork { mutating, ..PendingWork::default() };
    if is_placeholder(shown) {
        let scripted = context.call(functions::loads_scripts());
        (work.timer, work.scripted) =
            tokio::try_join!(next_timer(&context, TimerScope::NonPeriodic), scripted)?;
    }
    let loads_frames = tab.manager.state().frames_in(tab.id).any(Frame::is_loading_child);
    Ok(PendingWork { requests: loads_frames || has_requests(tab), ..work })
}

/// The viewport once the page has stopped visibly starting, and whether it still is.
async fn wait_for_start(call: &Call<'_>, tab: Tab<'_>) -> Result<(Snapshot, bool)> {
    let mut options = SnapshotOptions { discover: true, ..SnapshotOptions::of(Extent::Viewport) };
    let had_requests = has_requests(tab);
    let snapshot = call.snapshot_when_loaded(tab, &options).await?;
    let content = snapshot.visible_content();
    let awaits_data = level_of(content) != ContentLevel::Full && (had_requests || has_requests(tab));
    // A document that is still being parsed has had its time already.
    if !(is_placeholder(content) || awaits_data) || tab.top(|top| top.document.parsing)? {
        return Ok((snapshot, false));
    }

    options.watch = true;
    let (mut idle, since) = (IdleWait::default(), Instant::now());
    let until = (since + tab.timeouts().loading() * START_FACTOR).min(call.progress.deadline - RESERVE);
    loop {
        let (began, had_requests) = (Instant::now(), has_requests(tab));
        let snapshot = call.snapshot_when_loaded(tab, &options).await?;
        let (content, cost) = (snapshot.visible_content(), began.elapsed());
        let mut work = match timeout_at(until, pending_work(tab, content)).await {
            Ok(Ok(work)) => work,
            // It is navigating, or too busy to answer.
            _ => PendingWork { loading: true, ..PendingWork::default() },
        };
        work.requests |= had_requests;
        let (now, level) = (Instant::now(), level_of(content));
        let is_settled = idle.is_settled(now - since, level, content.text_bytes, work);
        if is_settled || now >= until {
            let is_working = !is_settled || work.requests || (work.scripted && level == ContentLevel::Empty);
            return Ok((snapshot, is_working && level != ContentLevel::Full));
        }
        sleep_until((now + pause(now - since, cost)).min(until)).await;
    }
}

pub async fn describe_page(call: &Call<'_>, tab: Tab<'_>, source: PageSource) -> Result<Changes> {
    wait_for_page(tab).await?;
    let (snapshot, is_starting) = wait_for_start(call, tab).await?;
    let content = call.reveals.then(|| {
        let refs = &mut *call.driver.refs.lock();
        (title_and_url(&snapshot), ViewportOutline::new(&snapshot, refs, None).render(refs))
    });
    let page = tab.top(|top| PageSummary {
        source,
        url: call.redact(&display_url(&top.url)),
        status: top.document.request.status,
        // The viewport's own notes say so of a document that is being parsed.
        is_loading: if top.document.parsing { content.is_none() } else { is_starting },
        content,
    })?;
    Ok(Changes { page: Some(Ok(page)), ..Changes::default() })
}
