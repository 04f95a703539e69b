//! Takes snapshots of a page until its content has settled.
//!
//! The snapshot that yields the result is also the test, so a page with no pending work is walked
//! once, and text in frames and shadow roots, or still faded out, counts as it should.

use std::mem::replace;
use std::time::Duration;

use followspot_browser::idle::{ContentLevel, IdleWait, PendingWork, next_timer, pause};
use followspot_browser::navigation::{NavigationResult, result_since, wait_for_load};
use followspot_browser::privacy::Privacy;
use followspot_browser::script::ScriptContext;
use followspot_browser::script::functions::TimerScope;
use followspot_browser::snapshot::{self, SnapshotOptions};
use followspot_browser::state::{Frame, Navigation, NavigationFailure};
use followspot_browser::tabs::Tab;
use followspot_browser::{Error, Result};
use followspot_cdp::protocol::runtime::EvaluateParams;
use followspot_extract::{BANNER_WORDS, LoadState};
use followspot_page::facts::WalkOptions;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use url::Url;

use crate::error::FetchError;
use crate::functions;
use crate::output::{Content, Loaded, start_extraction};
use crate::request::FetchRequest;
use crate::response::ResponseFilter;

const MAX_SCROLL: Duration = Duration::from_secs(4);
/// How often a page may navigate, or be lost in the middle of a snapshot.
const MAX_INTERRUPTIONS: u32 = 20;

/// One snapshot, and the work that was pending around it.
struct Sample {
    loaded: Loaded,
    level: ContentLevel,
    size: usize,
    work: PendingWork,
    observes_scrolling: bool,
}

pub async fn settle(
    tab: Tab<'_>,
    privacy: &Privacy,
    request: &FetchRequest,
    responses: &ResponseFilter,
) -> std::result::Result<Loaded, FetchError> {
    let deadline = tab.progress.deadline - (tab.progress.timeout / 4).min(Duration::from_secs(2));
    let (mut document, mut interruptions) = (tab.top(|top| top.commits)?, 0);
    let (mut idle, mut since) = (IdleWait::default(), Instant::now());
    let (mut scrolled, mut revealed) = (false, false);
    loop {
        wait_for_load(tab).await?;
        let (began, commits) = (Instant::now(), tab.top(|top| top.commits)?);
        if commits != document {
            (document, idle, since, scrolled) = (commits, IdleWait::default(), began, false);
            interruptions += 1;
        }
        check_document(tab, responses)?;
        let sampled = take_sample(tab, privacy, request).await;
        let navigated = tab.top(|top| top.commits != commits || top.navigation != Navigation::Idle)?;
        let Sample { loaded, level, size, work, observes_scrolling } = match sampled {
            _ if interruptions > MAX_INTERRUPTIONS => return Err(Error::Interrupted.into()),
            Ok(_) if navigated => continue,
            Err(error) if error.is_transient() => {
                interruptions += 1;
                continue;
            }
            sampled => sampled?,
        };

        let is_empty = level == ContentLevel::Empty;
        if is_empty && !loaded.unfinished {
            check_redirect(tab, responses, level)?;
        }
        let now = Instant::now();
        let is_late = now + (now - began) >= deadline;
        if !is_late && !idle.is_settled(now - since, level, size, work) {
            sleep_until((now + pause(now - since, now - began)).min(deadline)).await;
            continue;
        }
        let context = tab.script_context().await?;
        if observes_scrolling && !is_late && !replace(&mut scrolled, true) {
            let time = MAX_SCROLL.min((deadline - now) / 2);
            // If the page navigates meanwhile, the next sample finds that out.
            let _ = context.call(functions::scroll_through(time.as_secs_f64() * 1000.0)).await;
            if tab.get(|tab| tab.requests.pending.values().any(|request| request.sent > now))? {
                idle.restart(since.elapsed());
            }
            continue;
        }
        if is_empty || level == ContentLevel::Partial {
            check_redirect(tab, responses, level)?;
        }
        if is_empty && is_late && loaded.unfinished {
            return Err(Error::Timeout.into());
        }
        if !(is_empty
            && size > 0
            && !replace(&mut revealed, true)
            && context.call(functions::show_streamed()).await?)
        {
            return Ok(loaded);
        }
    }
}

/// Fails unless the tab has a document that can be read. One that came with no type may be an image.
fn check_document(tab: Tab, responses: &ResponseFilter) -> std::result::Result<(), FetchError> {
    if tab.shows_error_page() {
        responses.check(result_since(tab, 0))?;
    }
    let kind = tab.top(|top| top.document.mime_type.clone())?;
    if kind.starts_with("text/") || kind.ends_with("xml") { Ok(()) } else { Err(FetchError::binary(&kind)) }
}

/// A nearly empty page whose client-side redirect failed, fails in the same way.
fn check_redirect(
    tab: Tab,
    responses: &ResponseFilter,
    level: ContentLevel,
) -> std::result::Result<(), FetchError> {
    match (tab.top(|top| top.failure.clone())?, responses.check(Ok(NavigationResult::Page))) {
        (Some(NavigationFailure::Refused(refusal)), _) => Err(Error::Refused(refusal).into()),
        // "Your download will start shortly" is a page in its own right.
        (_, Err(FetchError::Extraction(_))) if level != ContentLevel::Empty => Ok(()),
        (_, result) => result,
    }
}

pub fn snapshot_options(select: Option<String>) -> SnapshotOptions {
    let walk = WalkOptions { all_elements: true, skip_controls: true, select, ..WalkOptions::default() };
    SnapshotOptions { walk, discover: true, ..SnapshotOptions::default() }
}

async fn take_sample(tab: Tab<'_>, privacy: &Privacy, request: &FetchRequest) -> Result<Sample> {
    let context = tab.script_context().await?;
    let earlier = probe(tab, &context)?;
    // Awaited before the walk, during which the watchdog would not notice a hung page.
    let (signals, metadata, candidates) = context.call(functions::prepare_snapshot(&BANNER_WORDS)).await?;
    let banners: Vec<_> =
        candidates.iter().filter(|found| found.is_cookie_banner()).map(|found| found.id).collect();
    if !banners.is_empty() {
        context.post(functions::hide_banners(&banners));
    }
    // Mutations are observed while the walk's facts are on their way.
    let observing = async {
        if !signals.scripted {
            return Ok(None);
        }
        let is_quiet = context.call(functions::stays_unchanged()).await?;
        Ok(Some((is_quiet, probe(tab, &context)?.await?)))
    };
    let extracting = async {
        let snapshot = snapshot::take(tab, privacy, snapshot_options(request.selector())).await?;
        let url = tab.top(|top| Url::parse(&top.url))?.map_err(|_| Error::Interrupted)?;
        let is_parsing = snapshot.page.documents.first().is_some_and(|top| top.info.parsing);
        let started = start_extraction(request, snapshot, &url, metadata, privacy.secrets.literals()).await;
        Ok::<_, Error>((started, url, is_parsing))
    };
    let (((state, extraction), url, is_parsing), observed) = tokio::try_join!(biased; extracting, observing)?;
    let (mut work, mut observes_scrolling) = earlier.await?;
    work.requests |= signals.unstyled;
    work.loading |= signals.leaving || is_parsing;

    if let Some((is_quiet, (later, scrolling))) = observed {
        work = PendingWork { scripted: true, mutating: !is_quiet || !signals.loaded, ..work.or(later) };
        observes_scrolling = scrolling;
    }
    let level = content_level(state, request.selector().is_some());
    let unfinished = work.loading || work.requests && level != ContentLevel::Full;
    let loaded = Loaded { url, content: Content::Page(extraction), unfinished };
    Ok(Sample { loaded, level, size: state.size, work, observes_scrolling })
}

fn content_level(state: LoadState, has_selector: bool) -> ContentLevel {
    match state {
        LoadState { thin: true, placeholder: true, .. } | LoadState { empty: true, .. } => {
            ContentLevel::Empty
        }
        LoadState { selected: false, .. } if has_selector => ContentLevel::Unmatched,
        LoadState { thin: true, .. } | LoadState { placeholder: true, .. } => ContentLevel::Partial,
        _ => ContentLevel::Full,
    }
}

/// Asks at once what work the page has pending, and whether it observes scrolling.
fn probe(
    tab: Tab,
    context: &ScriptContext,
) -> Result<impl Future<Output = Result<(PendingWork, bool)>> + use<>> {
    let loads_frames = tab.manager.state().frames_in(tab.id).any(Frame::is_loading_child);
    let requests = loads_frames || tab.get(|tab| !tab.requests.pending.is_empty())?;
    let timer = next_timer(context, TimerScope::All);
    let command = EvaluateParams::new("followspotObservesScrolling()");
    let reply = tab.session()?.send_as::<Value>(EvaluateParams {
        return_by_value: Some(true),
        silent: Some(true),
        ..command
    });
    Ok(async move {
        let work = PendingWork { requests, timer: timer.await?, ..PendingWork::default() };
        Ok((work, reply.await?["result"]["value"] == true))
    })
}
