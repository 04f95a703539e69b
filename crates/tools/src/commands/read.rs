//! The commands that read the page: `read_page`, `get_page_text`, `read_page_scoped`, `find` and `wait_for`.

use std::time::Duration;

use followspot_browser::input::points::point_of;
use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::tabs::Tab;
use followspot_page::facts::Extent;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::Snapshot;
use followspot_page::views::{self, Detail, Query, ReadOptions, ReadResult};
use followspot_text::unicode;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::call::Call;
use crate::command::Filter;
use crate::outcome::{Changes, Data, Error, Output, Result, Summary};

/// Controls are a small part of a page's text, so a read of them alone walks this much further.
const CONTROLS_FACTOR: usize = 6;
/// Frames and styles can show a text with no mutation in the top document.
const POLL_INTERVAL_MS: u32 = 100;
/// A page that never stops changing is not walked more often than this.
const MIN_INTERVAL: Duration = Duration::from_millis(15);

/// A walk whose texts can be given refs.
fn with_text_ids(extent: Extent) -> SnapshotOptions {
    let mut options = SnapshotOptions { discover: true, ..SnapshotOptions::of(extent) };
    options.walk.text_ids = true;
    options
}

pub fn search(query: &Query) -> SnapshotOptions {
    with_text_ids(Extent::Search { terms: query.needles() })
}

/// With no filter, only the text is read.
fn render(
    call: &Call,
    tab: Tab,
    snapshot: &Snapshot,
    filter: Option<Filter>,
    scope: Option<(usize, usize)>,
) -> ReadResult {
    let detail = match filter {
        Some(Filter::All) => Detail::All,
        Some(Filter::Interactive) => Detail::Controls,
        None => Detail::Text,
    };
    let (status, is_pdf) = tab
        .top(|top| (top.document.request.status, top.document.mime_type == "application/pdf"))
        .unwrap_or_default();
    let mut notes = call.driver.phrases.notices(&call.take_notices());
    notes.extend(call.driver.phrases.document_notes(status, is_pdf));
    let (resume, max_chars) =
        (tab.get(|tab| tab.input.read_from).unwrap_or_default(), tab.manager.settings.max_read_chars());
    views::read(
        snapshot,
        &mut call.driver.refs.lock(),
        &ReadOptions { detail, max_chars, resume, scope, notes },
    )
}

pub async fn read(call: &Call<'_>, filter: Option<Filter>) -> Result<Output> {
    let tab = call.tab()?;
    let factor = if matches!(filter, Some(Filter::Interactive)) { CONTROLS_FACTOR } else { 1 };
    let options = match u32::try_from(tab.manager.settings.max_read_chars().saturating_mul(factor)) {
        Ok(chars) => SnapshotOptions {
            include: tab.get(|tab| tab.input.read_from)?.into_iter().collect(),
            ..with_text_ids(Extent::Window { chars })
        },
        Err(_) => SnapshotOptions { discover: true, ..SnapshotOptions::default() },
    };
    Ok(Output::Text(render(call, tab, &call.snapshot_when_loaded(tab, &options).await?, filter, None).text))
}

pub async fn read_scoped(
    call: &Call<'_>,
    root: Option<&str>,
    depth: usize,
    filter: Filter,
) -> Result<Output> {
    let tab = call.tab()?;
    let root = root.map(|root| call.element(tab, root, RefUse::Scope)).transpose()?;
    let options = match &root {
        Some(root) => SnapshotOptions { include: vec![root.node], ..with_text_ids(Extent::Included) },
        None => SnapshotOptions { discover: true, ..SnapshotOptions::default() },
    };
    let snapshot = call.snapshot_when_loaded(tab, &options).await?;
    let root = root.map(|root| snapshot.index_of(root.node).ok_or(Error::StaleRef(root.name))).transpose()?;
    let body =
        || snapshot.page.elements().find(|(_, element)| &*element.tag == "body").map(|(index, _)| index);
    let ReadResult { text, truncated } =
        render(call, tab, &snapshot, Some(filter), root.or_else(body).map(|index| (index, depth)));
    let (scopes, more_scopes) = views::scopes(&snapshot, &mut call.driver.refs.lock(), root);
    Ok(Output::Data(Data::Section { text, truncated, scopes, more_scopes }))
}

pub async fn find(call: &Call<'_>, text: &str, with_points: bool) -> Result<Output> {
    let (tab, query) = (call.tab()?, Query::new(text));
    let snapshot = call.snapshot_when_loaded(tab, &search(&query)).await?;
    let matches = views::find(&snapshot, &query);
    let nodes: Vec<_> = matches.nodes().filter(|_| with_points).collect();
    let points = join_all(nodes.into_iter().map(|node| point_of(tab, node))).await;
    Ok(call.outcome(Summary::Text(matches.render(&mut call.driver.refs.lock(), &points)), Changes::default()))
}

pub async fn wait_for(call: &Call<'_>, text: &str, timeout_ms: u32) -> Result<Output> {
    let (tab, wanted, allowed) =
        (call.tab()?, unicode::one_line(text), Duration::from_millis(timeout_ms.into()));
    let (give_up, options) =
        (Instant::now() + allowed, SnapshotOptions { watch: true, ..search(&Query::new(text)) });
    // However short the wait, the page gets one whole walk.
    let mut walked =
        timeout(allowed.max(Duration::from_secs(2)), call.snapshot_when_loaded(tab, &options)).await;
    while let Ok(snapshot) = walked {
        if let Some(place) = views::find_text(&snapshot?, &mut call.driver.refs.lock(), &wanted) {
            return Ok(call.outcome(
                Summary::TextAppeared(if call.reveals { place } else { String::new() }),
                Changes::default(),
            ));
        }
        let next = async {
            if let Ok(context) = tab.script_context().await {
                let _ = context.call(functions::next_mutation(POLL_INTERVAL_MS, 0)).await;
            }
            sleep(MIN_INTERVAL).await;
            call.snapshot_when_loaded(tab, &options).await
        };
        walked = timeout_at(give_up, next).await;
    }
    Err(Error::TextNotSeen { timeout_ms })
}
