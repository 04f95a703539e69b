//! Turns a settled page into the result, in the mode that was asked for.

use std::sync::Arc;

use followspot_extract::{Document, LoadState, MAX_URLS, Metadata, cut};
use followspot_page::snapshot::Snapshot;
use followspot_redact::Literals;
use followspot_text::unicode;
use serde::Serialize;
use tokio::sync::oneshot;
use ts_rs::TS;
use url::Url;

use super::FetchError;
use super::job::{Job, Mode};
use super::settle::{Loaded, Settled};

/// What a page holds.
#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "fetch.ts", optional_fields)]
pub struct FetchedPage {
    /// The address that was asked for, or the one that it led to.
    pub url: String,
    /// The address that was asked for, if it led to another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_url: Option<String>,
    /// The page's title; empty if it has none.
    pub title: String,
    /// Text or Markdown, as `format` says.
    pub content: String,
    /// The page's description, or else its lead. Given with the main content, or written by `ai`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// With `extractText: false`, the absolute address of each visible link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Vec<String>>,
    /// With `extractText: false`, the absolute address of each visible image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<Vec<String>>,
    /// Whether `content` was cut, at `maxChars` or at the limit on a page's size.
    pub truncated: bool,
    /// What is missing from the result, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A page's content, in the making.
pub(super) struct Draft {
    page: oneshot::Receiver<Result<FetchedPage, FetchError>>,
    whole: bool,
}

/// Says how far the page has come, and goes on to extract its content while the page is watched for
/// changes. That is wasted if there are any, but most pages are read once.
pub(super) async fn draft(
    job: &Job,
    snapshot: Snapshot,
    url: &Url,
    metadata: Metadata,
    secrets: Arc<Literals>,
) -> (LoadState, Draft) {
    let ((measured, progress), (extracted, page)) = (oneshot::channel(), oneshot::channel());
    let whole = snapshot.page.documents.iter().all(|document| !document.info.truncated);
    let (job, url) = (job.clone(), url.clone());
    tokio::task::spawn_blocking(move || {
        let document = Document::new(&snapshot, &url, &|text| secrets.redact(text));
        if measured.send(document.load_state()).is_ok() {
            let _ = extracted.send(rendered(&job, &document, &metadata));
        }
    });
    (progress.await.unwrap_or_default(), Draft { page, whole })
}

pub(super) fn unreadable() -> FetchError {
    FetchError::Extraction("the page could not be read".into())
}

/// Blocks until a draft is done.
pub(super) fn write(job: &Job, loaded: Loaded, secrets: &Literals) -> Result<FetchedPage, FetchError> {
    let Loaded { url, content, unfinished } = loaded;
    let redact = |text: &str| secrets.redact(text).into_owned();
    let mut notes =
        Vec::from_iter(unfinished.then(|| "The page was still loading, so more may follow.".to_owned()));
    let (mut page, whole) = match content {
        Settled::Text { text, whole } => (plain(job, &redact(&text))?, whole),
        Settled::Page(Draft { page, whole }) => (page.blocking_recv().map_err(|_| unreadable())??, whole),
    };
    for text in [&mut page.title, &mut page.content].into_iter().chain(&mut page.summary) {
        *text = redact(text);
    }
    for addresses in [&mut page.links, &mut page.images].into_iter().flatten() {
        notes.extend((addresses.len() == MAX_URLS).then(|| format!("A list stops at {MAX_URLS} addresses.")));
        for address in addresses {
            *address = redact(address);
        }
    }
    if cut(&mut page.content, job.settings.max_chars()) {
        page.truncated = true;
        notes.push(format!("The content was cut at {} characters.", job.settings.max_chars()));
    } else if !whole {
        page.truncated = true;
        notes.push("The page is past the limits on size, so part of it is missing.".to_owned());
    }
    page.note = (!notes.is_empty()).then(|| notes.join(" "));
    let moved = place_of(&url) != place_of(&job.url);
    page.requested_url = moved.then(|| job.address.clone());
    page.url = if moved { redact(url.as_str()) } else { job.address.clone() };
    Ok(page)
}

/// An address without what a browser drops from it or a page adds to it as it scrolls.
fn place_of(url: &Url) -> (&str, &str) {
    (url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterQuery])
}

fn rendered(job: &Job, document: &Document, metadata: &Metadata) -> Result<FetchedPage, FetchError> {
    let format = job.settings.format.unwrap_or_default();
    let mut page = FetchedPage { title: unicode::one_line(&metadata.title), ..FetchedPage::default() };
    match job.mode {
        Mode::Main => {
            let (content, summary) = document.main(metadata, format);
            (page.content, page.summary) = (content, Some(summary));
        }
        Mode::Selector(_) => page.content = document.selection(format),
        Mode::Everything => {
            page.content = document.all_text(format);
            (page.links, page.images) = (Some(document.links()), Some(document.images()));
        }
    }
    match job.mode {
        Mode::Main if page.content.is_empty() => Err(FetchError::Extraction("the page shows no text".into())),
        Mode::Selector(_) if page.content.is_empty() => {
            Err(FetchError::Extraction("the selector matches nothing that shows text".into()))
        }
        _ => Ok(page),
    }
}

/// JSON and plain text come back as they were sent.
fn plain(job: &Job, text: &str) -> Result<FetchedPage, FetchError> {
    let mut page = FetchedPage { content: unicode::visible(text).0.into_owned(), ..FetchedPage::default() };
    match job.mode {
        Mode::Main => page.summary = Some(followspot_extract::summary_of(&page.content)),
        Mode::Everything => (page.links, page.images) = (Some(Vec::new()), Some(Vec::new())),
        Mode::Selector(_) => {
            return Err(FetchError::Extraction(
                "the selector matches nothing: this is text, not HTML".into(),
            ));
        }
    }
    Ok(page)
}
