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

use crate::error::FetchError;
use crate::request::{FetchRequest, Mode};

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

/// What a URL led to.
pub struct Loaded {
    pub url: Url,
    pub content: Content,
    /// More was on its way when the wait ended.
    pub unfinished: bool,
}

pub enum Content {
    Page(Extraction),
    Text { text: String, whole: bool },
}

/// The extraction of a page's content, which runs on another thread.
pub struct Extraction {
    page: oneshot::Receiver<Result<FetchedPage, FetchError>>,
    whole: bool,
}

/// Returns the page's load state, and goes on to extract its content while mutations are observed.
/// That is wasted if there are any, but most pages are read once.
pub async fn start_extraction(
    request: &FetchRequest,
    snapshot: Snapshot,
    url: &Url,
    metadata: Metadata,
    secrets: Arc<Literals>,
) -> (LoadState, Extraction) {
    let ((measured, state), (extracted, page)) = (oneshot::channel(), oneshot::channel());
    let whole = snapshot.page.documents.iter().all(|document| !document.info.truncated);
    let (request, url) = (request.clone(), url.clone());
    tokio::task::spawn_blocking(move || {
        let document = Document::new(&snapshot, &url, &|text| secrets.redact(text));
        if measured.send(document.load_state()).is_ok() {
            let _ = extracted.send(rendered(&request, &document, &metadata));
        }
    });
    (state.await.unwrap_or_default(), Extraction { page, whole })
}

/// Blocks until the extraction is done, then redacts and cuts the result.
pub fn finish(request: &FetchRequest, loaded: Loaded, secrets: &Literals) -> Result<FetchedPage, FetchError> {
    let Loaded { url, content, unfinished } = loaded;
    let redact = |text: &str| secrets.redact(text).into_owned();
    let mut notes =
        Vec::from_iter(unfinished.then(|| "The page was still loading, so more may follow.".to_owned()));
    let (mut page, whole) = match content {
        Content::Text { text, whole } => (plain(request, &redact(&text))?, whole),
        Content::Page(Extraction { page, whole }) => {
            (page.blocking_recv().map_err(|_| FetchError::unreadable())??, whole)
        }
    };
    for text in [&mut page.title, &mut page.content].into_iter().chain(&mut page.summary) {
        *text = redact(text);
    }
    for urls in [&mut page.links, &mut page.images].into_iter().flatten() {
        notes.extend((urls.len() == MAX_URLS).then(|| format!("A list stops at {MAX_URLS} addresses.")));
        for url in urls {
            *url = redact(url);
        }
    }
    if cut(&mut page.content, request.settings.max_chars()) {
        page.truncated = true;
        notes.push(format!("The content was cut at {} characters.", request.settings.max_chars()));
    } else if !whole {
        page.truncated = true;
        notes.push("The page is past the limits on size, so part of it is missing.".to_owned());
    }
    page.note = (!notes.is_empty()).then(|| notes.join(" "));
    let moved = without_fragment(&url) != without_fragment(&request.url);
    page.requested_url = moved.then(|| request.raw_url.clone());
    page.url = if moved { redact(url.as_str()) } else { request.raw_url.clone() };
    Ok(page)
}

/// A URL without its credentials, which the browser drops, and its fragment, which a page may change.
fn without_fragment(url: &Url) -> (&str, &str) {
    (url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterQuery])
}

fn rendered(
    request: &FetchRequest,
    document: &Document,
    metadata: &Metadata,
) -> Result<FetchedPage, FetchError> {
    let format = request.settings.format.unwrap_or_default();
    let mut page = FetchedPage { title: unicode::one_line(&metadata.title), ..FetchedPage::default() };
    match request.mode {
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
    match request.mode {
        Mode::Main if page.content.is_empty() => Err(FetchError::Extraction("the page shows no text".into())),
        Mode::Selector(_) if page.content.is_empty() => {
            Err(FetchError::Extraction("the selector matches nothing that shows text".into()))
        }
        _ => Ok(page),
    }
}

/// JSON and plain text come back as they were sent.
fn plain(request: &FetchRequest, text: &str) -> Result<FetchedPage, FetchError> {
    let mut page = FetchedPage { content: unicode::visible(text).0.into_owned(), ..FetchedPage::default() };
    match request.mode {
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
