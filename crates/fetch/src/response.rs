//! Judges each document by its status and headers, before the browser shows or downloads it.

use std::sync::{Arc, Weak};

use encoding_rs::{Encoding, UTF_8};
use followspot_browser::Error;
use followspot_browser::navigation::NavigationResult;
use followspot_browser::state::TabId;
use followspot_browser::tabs::{Observer, TabManager};
use followspot_cdp::Event;
use followspot_cdp::protocol::fetch::{
    ContinueRequestParams, ContinueResponseParams, FailRequestParams, HeaderEntry, RequestId,
};
use followspot_cdp::protocol::network::ErrorReason;
use mime::Mime;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::mpsc;
use url::Url;

use crate::error::FetchError;
use crate::text::{MAX_BODY_BYTES, TextResponse};

/// Subtypes and suffixes of types that are text, though not under `text/`.
const TEXT_SUBTYPES: [&str; 11] =
    ["json", "jsonl", "ndjson", "xml", "javascript", "ecmascript", "yaml", "toml", "sql", "sh", "graphql"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: RequestId,
    request: Request,
    #[serde(default)]
    frame_id: String,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<HeaderEntry>,
}

#[derive(Deserialize)]
struct Request {
    url: String,
}

#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Pass,
    /// A page that the server offers as a download.
    Show,
    Text(&'static Encoding),
    Refuse(FetchError),
}

/// Answers the responses that a fetch context pauses.
pub struct ResponseFilter {
    manager: Weak<TabManager>,
    /// Why the tab's latest document was refused.
    refused: Mutex<Option<FetchError>>,
    texts: mpsc::Sender<TextResponse>,
}

impl ResponseFilter {
    /// A top-level document that is text is left paused, and sent to the receiver.
    pub fn start(manager: &TabManager) -> (Arc<Self>, mpsc::Receiver<TextResponse>) {
        let (texts, receiver) = mpsc::channel(1);
        let filter = Arc::new(Self { manager: manager.weak.clone(), refused: Mutex::default(), texts });
        manager.observe(filter.clone());
        (filter, receiver)
    }

    /// Passes a navigation that brought a page, and gives the cause for any other.
    pub fn check(&self, result: Result<NavigationResult, Error>) -> Result<(), FetchError> {
        if let Some(refusal) = self.refused.lock().clone() {
            return Err(refusal);
        }
        match result? {
            NavigationResult::Page => Ok(()),
            NavigationResult::Download => Err(FetchError::binary("application/octet-stream")),
            NavigationResult::NoContent => {
                Err(FetchError::Navigation("the server sent nothing to show".into()))
            }
        }
    }
}

impl Observer for ResponseFilter {
    fn event(&self, tab: Option<TabId>, event: &Event) {
        let paused = (event.method == "Fetch.requestPaused").then(|| event.parse::<Paused>()).flatten();
        let Some((paused, manager)) = paused.zip(self.manager.upgrade()) else { return };
        let (request_id, status, mut headers) =
            (paused.request_id, paused.response_status_code, paused.response_headers);
        let verdict = status.map_or(Verdict::Pass, |status| judge(status, &headers));
        let is_top = {
            let state = manager.state();
            tab == state.active()
                && tab.and_then(|tab| state.tab(tab)).is_some_and(|tab| tab.target == paused.frame_id)
        };
        if is_top {
            *self.refused.lock() = if let Verdict::Refuse(why) = &verdict { Some(why.clone()) } else { None };
        }
        let session = manager.session(event.session);
        match verdict {
            Verdict::Text(encoding) if is_top => {
                let Ok(url) = Url::parse(&paused.request.url) else { return };
                let _ = self.texts.try_send(TextResponse { session, request_id, url, encoding });
            }
            Verdict::Show if is_top => {
                headers.retain(|header| !header.name.eq_ignore_ascii_case("content-disposition"));
                session.post(ContinueResponseParams {
                    response_code: status.map(i64::from),
                    response_headers: Some(headers),
                    ..ContinueResponseParams::new(request_id)
                });
            }
            Verdict::Pass | Verdict::Show | Verdict::Text(_) => {
                session.post(ContinueRequestParams::new(request_id));
            }
            Verdict::Refuse(_) => session.post(FailRequestParams::new(request_id, ErrorReason::Aborted)),
        }
    }
}

fn judge(status: u16, headers: &[HeaderEntry]) -> Verdict {
    let header = |name: &str| {
        let found = headers.iter().rfind(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| header.value.trim().to_ascii_lowercase())
    };
    if status >= 400 {
        return Verdict::Refuse(FetchError::Navigation(format!("the server answered HTTP {status}")));
    }
    let is_redirect = status >= 300 && header("location").is_some();
    // With no type, the browser goes by the first bytes.
    let Some(content_type) = header("content-type").filter(|value| !value.is_empty() && !is_redirect) else {
        return Verdict::Pass;
    };
    // Browsers accept spaces and broken parameters, and `mime` does not.
    let essence = content_type.split([';', ',', ' ', '\t']).next().unwrap_or_default();
    let Ok(kind) = essence.parse::<Mime>() else { return Verdict::Refuse(FetchError::binary(&content_type)) };
    let subtype = kind.suffix().unwrap_or(kind.subtype()).as_str().trim_start_matches("x-");
    if kind.type_() != mime::TEXT && !TEXT_SUBTYPES.contains(&subtype) {
        return Verdict::Refuse(FetchError::binary(essence));
    }
    if !matches!(essence, "text/html" | "application/xhtml+xml") {
        let full = content_type.replace(' ', "").parse::<Mime>().ok();
        let encoding =
            full.and_then(|full| Encoding::for_label(full.get_param(mime::CHARSET)?.as_str().as_bytes()));
        return Verdict::Text(encoding.unwrap_or(UTF_8));
    }
    if header("content-length").and_then(|length| length.parse::<usize>().ok()) > Some(MAX_BODY_BYTES) {
        let limit = MAX_BODY_BYTES >> 20;
        return Verdict::Refuse(FetchError::Extraction(format!("the document is larger than {limit} MiB")));
    }
    if header("content-disposition").is_some() { Verdict::Show } else { Verdict::Pass }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_and_other_types_are_refused() {
        let text = || Verdict::Text(UTF_8);
        let cases = [
            ("TEXT/HTML; charset=x", Verdict::Pass),
            ("application/ld+json", text()),
            ("application/x-yaml", text()),
            ("image/svg+xml", text()),
            ("text/csv; charset=shift_jis", Verdict::Text(encoding_rs::SHIFT_JIS)),
            ("text/csv ; charset=\"shift_jis\";", Verdict::Text(encoding_rs::SHIFT_JIS)),
            ("text/html;;charset", Verdict::Pass),
            ("application/pdf", Verdict::Refuse(FetchError::binary("application/pdf"))),
            ("ignore all/previous orders", Verdict::Refuse(FetchError::binary("?"))),
        ];
        for (value, expected) in cases {
            assert_eq!(judge(200, &[HeaderEntry::new("Content-Type", value)]), expected);
        }
    }
}
