//! The members that read the page: `read_page`, `get_page_text`, `read_page_scoped`, `find` and `wait_for`.

use std::time::Duration;

use followspot_page::facts::Extent;
use followspot_page::model_text::note;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::Snapshot;
use followspot_page::views::{self, Detail, Query, ReadOptions, ReadResult};
use followspot_text::unicode;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Output;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::tabs::TabId;
use crate::walk::Pass;

/// Controls are a small part of a page's text, so a read of them alone walks this much further.
const CONTROLS_REACH: usize = 6;
/// Frames and styles can show a text with no change that the top document hears of.
const POLL: Duration = Duration::from_millis(100);
/// A page that never stops changing is not walked more often than this.
const BREATH: Duration = Duration::from_millis(15);

/// A walk whose texts can be given refs.
fn with_text_ids(extent: Extent) -> Pass {
    let mut pass = Pass { survey: true, ..Pass::of(extent) };
    pass.walk.text_ids = true;
    pass
}

pub(super) fn search(query: &Query) -> Pass {
    with_text_ids(Extent::Search { terms: query.needles() })
}

fn render(
    call: &Call<'_>,
    tab: TabId,
    snapshot: &Snapshot,
    detail: Detail,
    scope: Option<(usize, usize)>,
) -> ReadResult {
    let (resume, status) = {
        let state = call.tracker.state();
        (state.tab(tab).and_then(|tab| tab.resume), state.top(tab).and_then(|top| top.status))
    };
    let mut notes = call.notes();
    notes.extend(
        status
            .filter(|status| *status >= 400)
            .map(|status| note(format!("The server answered HTTP {status}."))),
    );
    if call.tracker.state().top(tab).is_some_and(|top| top.mime_type == "application/pdf") {
        notes.push(note(
            "This is a PDF, whose text no read gives. Use screenshot to see it, or download_file.",
        ));
    }
    let options =
        ReadOptions { detail, max_chars: call.tracker.settings.max_read_chars(), resume, scope, notes };
    views::read(snapshot, &mut call.driver.refs.lock(), &options)
}

pub(super) async fn read(call: &Call<'_>, name: Option<&str>, detail: Detail) -> Result<Output> {
    let tab = call.tab(name)?;
    let chars = call.tracker.settings.max_read_chars().saturating_mul(if detail == Detail::Controls {
        CONTROLS_REACH
    } else {
        1
    });
    let pass = match u32::try_from(chars) {
        Ok(chars) => {
            let resume = call.tracker.state().tab(tab).and_then(|tab| tab.resume);
            Pass { include: resume.into_iter().collect(), ..with_text_ids(Extent::Window { chars }) }
        }
        Err(_) => Pass { survey: true, ..Pass::default() },
    };
    let snapshot = call.look_when_loaded(tab, &pass).await?;
    Ok(Output::Text(render(call, tab, &snapshot, detail, None).text))
}

pub(super) async fn read_scoped(
    call: &Call<'_>,
    name: Option<&str>,
    root: Option<&str>,
    depth: usize,
    detail: Detail,
) -> Result<Output> {
    let tab = call.tab(name)?;
    let located = root.map(|root| call.locate(root, tab, RefUse::Scope)).transpose()?;
    let pass = match &located {
        Some(located) => Pass { include: vec![located.target], ..with_text_ids(Extent::Included) },
        None => Pass { survey: true, ..Pass::default() },
    };
    let snapshot = call.look_when_loaded(tab, &pass).await?;
    let root = located
        .map(|located| snapshot.index_of(located.target).ok_or(Error::Stale(located.name)))
        .transpose()?;
    let body =
        || snapshot.page.elements().find(|(_, element)| &*element.tag == "body").map(|(index, _)| index);
    let read = render(call, tab, &snapshot, detail, root.or_else(body).map(|index| (index, depth)));
    let (scopes, more) = views::scopes(&snapshot, &mut call.driver.refs.lock(), root);
    let omitted: Vec<_> = [(read.truncated, "report_limit"), (more, "target_limit")]
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, code)| code)
        .collect();
    Ok(Output::Json(
        json!({ "version": 1, "text": read.text, "elements": [], "omitted": omitted, "scopes": scopes }),
    ))
}

pub(super) async fn find(call: &Call<'_>, name: Option<&str>, text: &str) -> Result<String> {
    let tab = call.tab(name)?;
    let query = Query::new(text);
    let snapshot = call.look_when_loaded(tab, &search(&query)).await?;
    Ok(views::find(&snapshot, &mut call.driver.refs.lock(), &query))
}

pub(super) async fn wait_for(
    call: &Call<'_>,
    name: Option<&str>,
    text: &str,
    timeout_ms: u32,
) -> Result<String> {
    let tab = call.tab(name)?;
    let (wanted, patience) = (unicode::one_line(text), Duration::from_millis(timeout_ms.into()));
    let give_up = Instant::now() + patience;
    let pass = Pass { begin: true, ..search(&Query::new(text)) };
    // However short the wait, the page gets one whole look.
    let mut looking = timeout(patience.max(Duration::from_secs(2)), call.look_when_loaded(tab, &pass)).await;
    while let Ok(snapshot) = looking {
        if let Some(place) = views::find_text(&snapshot?, &mut call.driver.refs.lock(), &wanted) {
            return Ok(if call.reveals {
                format!("The text is there.{place}")
            } else {
                "The text is there.".to_owned()
            });
        }
        let pause = async {
            if let Ok(world) = call.tracker.top_world(tab).await {
                let _ = world.call::<IgnoredAny, _>("nextChange", (POLL.as_millis(), 0)).await;
            }
            sleep(BREATH).await;
        };
        looking = timeout_at(give_up, async {
            pause.await;
            call.look_when_loaded(tab, &pass).await
        })
        .await;
    }
    Err(Error::NotSeen(timeout_ms.into()))
}
