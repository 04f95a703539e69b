//! Judges each document by its status and headers, before the browser shows or downloads it.

use std::sync::Weak;

use encoding_rs::{Encoding, UTF_8};
use followspot_cdp::{Event, Session};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;
use url::Url;

use super::FetchError;
use super::text::TextResponse;
use crate::driver::Driver;
use crate::error::Error;
use crate::loading::Arrival;
use crate::tabs::TabId;
use crate::tracker::{Observer, Tracker};

/// A page that announces more than this is refused unread, and no more of a text is read.
pub(super) const MAX_BODY_BYTES: usize = 50 << 20;

/// Subtypes and suffixes of types that are text, though not under `text/`.
const TEXT_SUBTYPES: [&str; 11] =
    ["json", "jsonl", "ndjson", "xml", "javascript", "ecmascript", "yaml", "toml", "sql", "sh", "graphql"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: Request,
    #[serde(default)]
    frame_id: String,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<Header>,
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

/// Answers the responses that a visitor's context pauses.
pub(super) struct Responses {
    tracker: Weak<Tracker>,
    /// Why the tab's latest document was turned away.
    refused: Mutex<Option<FetchError>>,
    texts: mpsc::Sender<TextResponse>,
}

impl Responses {
    /// A document of the tab that is text is left paused, and sent to `texts`.
    pub fn new(driver: &Driver, texts: mpsc::Sender<TextResponse>) -> Self {
        Self { tracker: driver.tracker.me.clone(), refused: Mutex::default(), texts }
    }

    /// Passes a navigation that brought a page, and gives the cause for any other.
    pub fn explain(&self, arrival: Result<Arrival, Error>) -> Result<(), FetchError> {
        if let Some(refusal) = self.refused.lock().clone() {
            return Err(refusal);
        }
        match arrival? {
            Arrival::Page => Ok(()),
            Arrival::Download => Err(binary("application/octet-stream")),
            Arrival::Nothing => Err(FetchError::Navigation("the server sent nothing to show".into())),
        }
    }
}

impl Observer for Responses {
    fn attached(&self, _: TabId, session: &Session) {
        session.post_raw("Page.addScriptToEvaluateOnNewDocument", json!({ "source": super::settle::PROBE }));
    }

    fn event(&self, tab: Option<TabId>, event: &Event) {
        let paused = (event.method == "Fetch.requestPaused").then(|| event.parse::<Paused>()).flatten();
        let Some((paused, tracker)) = paused.zip(self.tracker.upgrade()) else { return };
        let Paused {
            request_id,
            request,
            frame_id,
            response_status_code: status,
            response_headers: mut headers,
        } = paused;
        let verdict = status.map_or(Verdict::Pass, |status| judge(status, &headers));
        let is_top = {
            let state = tracker.state();
            tab == state.active()
                && tab.and_then(|tab| state.tab(tab)).is_some_and(|tab| tab.target == frame_id)
        };
        if is_top {
            *self.refused.lock() = if let Verdict::Refuse(why) = &verdict { Some(why.clone()) } else { None };
        }
        let session = tracker.root.with_id(event.session);
        match verdict {
            Verdict::Text(encoding) if is_top => {
                let Ok(url) = Url::parse(&request.url) else { return };
                let _ = self.texts.try_send(TextResponse { session, request_id, url, encoding });
            }
            Verdict::Show if is_top => {
                headers.retain(|header| !header.name.eq_ignore_ascii_case("content-disposition"));
                let params =
                    json!({ "requestId": request_id, "responseCode": status, "responseHeaders": headers });
                session.post_raw("Fetch.continueResponse", params);
            }
            Verdict::Pass | Verdict::Show | Verdict::Text(_) => {
                session.post_raw("Fetch.continueRequest", json!({ "requestId": request_id }));
            }
            Verdict::Refuse(_) => {
                session.post_raw(
                    "Fetch.failRequest",
                    json!({ "requestId": request_id, "errorReason": "Aborted" }),
                );
            }
        }
    }
}

/// The refusal of a file that is not text. The type is the server's, so only a plain one is quoted.
pub(super) fn binary(kind: &str) -> FetchError {
    let is_plain =
        kind.len() <= 100 && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/+.-".contains(&byte));
    let kind = if is_plain { kind } else { "an unknown type" };
    FetchError::Extraction(format!("the address is a binary file ({kind}), not a page or text"))
}

fn judge(status: u16, headers: &[Header]) -> Verdict {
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
    let (kind, parameters) = content_type.split_once(';').unwrap_or((&content_type, ""));
    let kind = kind.trim();
    let subtype = kind.rsplit(['/', '+']).next().unwrap_or_default().trim_start_matches("x-");
    if !kind.starts_with("text/") && !TEXT_SUBTYPES.contains(&subtype) {
        return Verdict::Refuse(binary(kind));
    }
    if !matches!(kind, "text/html" | "application/xhtml+xml") {
        let label = parameters.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="));
        return Verdict::Text(
            Encoding::for_label(label.unwrap_or_default().trim_matches('"').as_bytes()).unwrap_or(UTF_8),
        );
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
            ("application/pdf", Verdict::Refuse(binary("application/pdf"))),
            ("ignore all/previous orders", Verdict::Refuse(binary("?"))),
        ];
        for (value, expected) in cases {
            assert_eq!(judge(200, &[Header { name: "Content-Type".into(), value: value.into() }]), expected);
        }
    }
}
