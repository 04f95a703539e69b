//! Reads a page until its content has settled.
//!
//! The walk that yields the result is also the test, so a page with nothing under way is walked
//! once, and text in frames and shadow roots, or still faded out, counts as it should.

use std::time::Duration;

use followspot_extract::Metadata;
use followspot_page::facts::Extent;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};
use ts_rs::TS;
use url::Url;

use super::FetchError;
use super::job::{Job, Mode};
use super::output::{Draft, draft};
use super::patience::{Patience, Stage, Work};
use super::response::{Responses, binary};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::tabs::{Navigation, Setback, TabId};
use crate::walk::Pass;

pub(super) const PROBE: &str = include_str!("probe.js");

const MIN_PAUSE: Duration = Duration::from_millis(25);
const MAX_PAUSE: Duration = Duration::from_millis(250);
const MAX_SCROLL: Duration = Duration::from_secs(4);
/// How often a page may send the browser on, or be lost in the middle of a reading.
const MAX_INTERRUPTIONS: u32 = 20;

/// What the page script knows beside the walk.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "fetch.ts")]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the page")]
pub(super) struct PageSigns {
    /// It has scripts, or frames that may.
    scripted: bool,
    /// A style sheet has yet to arrive.
    unstyled: bool,
    /// A `refresh` in its head will soon send the browser on.
    leaving: bool,
    loaded: bool,
}

pub(super) enum Settled {
    Page(Draft),
    Text { text: String, whole: bool },
}

pub(super) struct Loaded {
    pub url: Url,
    pub content: Settled,
    /// More was on its way when the wait ended.
    pub unfinished: bool,
}

/// One reading, and what the page had under way around it.
struct Round {
    loaded: Loaded,
    stage: Stage,
    size: usize,
    work: Work,
    watches_scrolling: bool,
}

pub(super) async fn settle(
    call: &Call<'_>,
    tab: TabId,
    job: &Job,
    responses: &Responses,
) -> std::result::Result<Loaded, FetchError> {
    let last_call = call.deadline - (job.settings.timeout() / 4).min(Duration::from_secs(2));
    let commits = || call.tracker.state().top(tab).map_or(0, |top| top.commits);
    let (mut document, mut interruptions) = (commits(), 0);
    let (mut patience, mut since) = (Patience::default(), Instant::now());
    let (mut scrolled, mut revealed) = (false, false);
    loop {
        call.await_load(tab).await?;
        let (began, before) = (Instant::now(), commits());
        if before != document {
            (document, patience, since, scrolled) = (before, Patience::default(), began, false);
            interruptions += 1;
        }
        check_document(call, tab, responses)?;
        let snapshot = read(call, tab, job).await;
        let moved = commits() != before
            || call.tracker.state().top(tab).is_some_and(|top| top.navigation != Navigation::Idle);
        let round = match snapshot {
            _ if interruptions > MAX_INTERRUPTIONS => return Err(Error::Interrupted.into()),
            Ok(_) if moved => continue,
            Err(Error::Interrupted | Error::Browser(_)) => {
                interruptions += 1;
                continue;
            }
            snapshot => snapshot?,
        };

        if round.stage == Stage::Shell && !round.loaded.unfinished {
            check_onward(call, tab, responses, round.stage)?;
        }
        let now = Instant::now();
        let is_late = now + (now - began) >= last_call;
        if !is_late && !patience.is_settled(now - since, round.stage, round.size, round.work) {
            // The page gets at least as much of its thread as our readings take.
            let pause = ((now - since) / 4).clamp(MIN_PAUSE, MAX_PAUSE).max(now - began);
            sleep_until((now + pause).min(last_call)).await;
            continue;
        }
        let world = call.tracker.top_world(tab).await?;
        if round.watches_scrolling && !is_late && !std::mem::replace(&mut scrolled, true) {
            let time = MAX_SCROLL.min((last_call - now) / 2);
            // A page that leaves meanwhile is found out by the next reading.
            let _ = world.call::<(), _>("scrollThrough", (time.as_secs_f64() * 1000.0,)).await;
            if call
                .tracker
                .state()
                .tab(tab)
                .is_some_and(|tab| tab.requests.values().any(|request| request.sent > now))
            {
                patience.renew(since.elapsed());
            }
            continue;
        }
        if matches!(round.stage, Stage::Shell | Stage::Partial) {
            check_onward(call, tab, responses, round.stage)?;
        }
        if round.stage == Stage::Shell {
            if is_late && round.loaded.unfinished {
                return Err(Error::TimedOut.into());
            }
            if round.size > 0
                && !std::mem::replace(&mut revealed, true)
                && world.call("showStreamed", ()).await?
            {
                continue;
            }
        }
        return Ok(round.loaded);
    }
}

/// Whether the tab has a document that can be read. One that came with no type may be a picture.
fn check_document(call: &Call<'_>, tab: TabId, responses: &Responses) -> std::result::Result<(), FetchError> {
    let top = call.tracker.state().top(tab).map(|top| (top.is_error_page, top.mime_type.clone()));
    let (is_error_page, kind) = top.ok_or(Error::Interrupted)?;
    if is_error_page {
        responses.explain(call.arrival(tab, 0))?;
    }
    if kind.starts_with("text/") || kind.ends_with("xml") { Ok(()) } else { Err(binary(&kind)) }
}

/// A page with next to nothing on it, which tried to send the browser on, fails as that did.
fn check_onward(
    call: &Call<'_>,
    tab: TabId,
    responses: &Responses,
    stage: Stage,
) -> std::result::Result<(), FetchError> {
    let setback = call.tracker.state().top(tab).and_then(|top| top.setback.clone());
    match (setback, responses.explain(Ok(crate::loading::Arrival::Page))) {
        (Some(Setback::Refused(refusal)), _) => Err(Error::Refused(refusal).into()),
        // "Your download will start shortly" is a page in its own right.
        (_, Err(FetchError::Extraction(_))) if stage != Stage::Shell => Ok(()),
        (_, onward) => onward,
    }
}

fn address(call: &Call<'_>, tab: TabId) -> Result<Url> {
    call.tracker.state().top(tab).and_then(|top| Url::parse(&top.url).ok()).ok_or(Error::Interrupted)
}

pub(super) fn whole_markup() -> Pass {
    let mut pass = Pass { survey: true, ..Pass::of(Extent::Whole) };
    (pass.walk.all_elements, pass.walk.skip_controls) = (true, true);
    pass
}

async fn read(call: &Call<'_>, tab: TabId, job: &Job) -> Result<Round> {
    let world = call.tracker.top_world(tab).await?;
    let mut pass = whole_markup();
    if let Mode::Selector(selector) = &job.mode {
        pass.walk.select = Some(selector.clone());
    }
    let earlier = probe(call, tab)?;
    // Awaited before the walk, during which a page that is hung would not be taken for one.
    let (signs, metadata): (PageSigns, Metadata) = world.call("beforeReading", ()).await?;
    // The page is watched while the walk's facts are on their way.
    let watching = async {
        if !signs.scripted {
            return Ok(None);
        }
        let is_quiet: bool = world.call("staysStill", ()).await?;
        Ok(Some((is_quiet, probe(call, tab)?.await?)))
    };
    let looking = async {
        let (snapshot, url) = (call.look(tab, pass).await?, address(call, tab)?);
        let is_parsing = snapshot.page.documents.first().is_some_and(|top| top.info.parsing);
        let drafted = draft(job, snapshot, &url, metadata, call.driver.secrets.literals()).await;
        Ok::<_, Error>((drafted, url, is_parsing))
    };
    let (((progress, draft), url, is_parsing), watched) = tokio::try_join!(biased; looking, watching)?;
    let (mut work, mut watches_scrolling) = earlier.await?;
    work.requests |= signs.unstyled;
    work.arriving |= signs.leaving || is_parsing;

    if let Some((is_quiet, later)) = watched {
        let stirring = !is_quiet || !signs.loaded;
        work = Work { scripted: true, stirring, ..work.or(later.0) };
        watches_scrolling = later.1;
    }
    let stage = Stage::of(progress, matches!(job.mode, Mode::Selector(_)));
    let unfinished = work.arriving || work.requests && stage != Stage::Full;
    let loaded = Loaded { url, content: Settled::Page(draft), unfinished };
    Ok(Round { loaded, stage, size: progress.size, work, watches_scrolling })
}

/// Asks at once what the page has under way, and whether it watches the scrolling.
fn probe(call: &Call<'_>, tab: TabId) -> Result<impl Future<Output = Result<(Work, bool)>> + use<>> {
    let requests = {
        let state = call.tracker.state();
        let mut frames = state.frames.values().filter(|frame| frame.tab == tab && frame.parent.is_some());
        frames.any(|frame| !frame.parsed || matches!(frame.navigation, Navigation::Started(_)))
            || state.tab(tab).is_some_and(|tab| !tab.requests.is_empty())
    };
    let params = json!({ "expression": "followspotProbe()", "returnByValue": true, "silent": true });
    let reply = call.session(tab)?.send_raw::<Value>("Runtime.evaluate", params);
    Ok(async move {
        let report = &reply.await?["result"]["value"];
        let timer = report[0].as_u64().map(|ms| Duration::from_millis(ms.min(60_000)));
        Ok((Work { requests, timer, ..Work::default() }, report[1] == true))
    })
}
