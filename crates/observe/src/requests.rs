//! What pages send: background requests, pixels, sockets, and posts that no submit announced.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use followspot_cdp::{Event, Pending};
use followspot_recorder::events::{Activity, Location, NetworkRequest, Reservation};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;
use url::{Position, Url};

use super::{Ledger, QUESTION_PATIENCE, Watch};
use crate::tabs::TabId;

/// Later steps wait for a request's answer this long, and then it is recorded without one.
pub(super) const ANSWER_PATIENCE_MS: u64 = 1000;
/// The detectors read no more of a body than this.
const MAX_BODY_BYTES: usize = 256 << 10;
const MAX_SOCKETS: usize = 1000;

#[derive(Default)]
pub(super) struct Traffic {
    waiting: HashMap<String, Waiting>,
    sockets: HashMap<String, (String, Location)>,
    /// The method and action of a form whose submit has been recorded, until its document is requested.
    pub submitted: Option<(String, Url)>,
}

struct Waiting {
    reservation: Reservation,
    location: Location,
    request: NetworkRequest,
    /// A body that was too large for the event, or is a blob.
    body: Option<Pending<Sent>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    request_id: String,
    frame_id: Option<String>,
    r#type: String,
    url: String,
    error_text: String,
    request: Sent,
    response: Answer,
    redirect_response: Option<Answer>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Sent {
    url: String,
    method: String,
    post_data: Option<String>,
    has_post_data: bool,
    base64_encoded: bool,
}

/// An HTTP response, or a socket's frame.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Answer {
    status: i64,
    mime_type: String,
    headers: HashMap<String, String>,
    opcode: u8,
    payload_data: String,
}

impl Traffic {
    /// Records the requests that have waited at least `age_ms`, as they are.
    pub(super) fn give_up(&mut self, age_ms: u64) {
        self.waiting
            .extract_if(|_, waiting| waiting.reservation.age() >= age_ms)
            .for_each(|(_, waiting)| waiting.publish());
    }

    fn answer(&mut self, id: &str, outcome: Result<Answer, String>) -> Option<()> {
        let mut waiting = self.waiting.remove(id)?;
        let request = &mut waiting.request;
        request.duration_ms = Some(waiting.reservation.age());
        match outcome {
            Ok(Answer { status, mime_type, headers, .. }) => {
                let length = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
                request.content_length = length.and_then(|(_, length)| length.parse().ok());
                (request.status, request.content_type) =
                    (Some(status), Some(mime_type).filter(|t| !t.is_empty()));
            }
            Err(error) => request.error = Some(error),
        }
        waiting.publish();
        Some(())
    }
}

impl Waiting {
    fn publish(self) {
        let Self { reservation, location, mut request, body } = self;
        let Some(body) = body else { return reservation.fill(location, Activity::Requested(request)) };
        tokio::spawn(async move {
            if let Ok(Ok(Sent { post_data: Some(data), base64_encoded, .. })) =
                timeout(QUESTION_PATIENCE, body).await
            {
                set_body(&mut request, data, base64_encoded);
            }
            reservation.fill(location, Activity::Requested(request));
        });
    }
}

fn set_body(request: &mut NetworkRequest, data: String, is_base64: bool) {
    let bytes = if is_base64 { STANDARD.decode(data).unwrap_or_default() } else { data.into_bytes() };
    request.body_bytes = Some(bytes.len() as u64);
    request.body = Some(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BODY_BYTES)]).into_owned());
}

impl Watch {
    pub(super) fn on_network(
        &self,
        ledger: &mut Ledger,
        tab: TabId,
        name: &str,
        event: &Event,
    ) -> Option<()> {
        let params = || event.parse::<Params>();
        let traffic = &mut ledger.traffic;
        match name {
            "requestWillBeSent" => self.on_request(ledger, tab, event.session, params()?),
            "responseReceived" | "loadingFailed" if !traffic.waiting.is_empty() => {
                let Params { request_id, response, error_text, .. } = params()?;
                traffic
                    .answer(&request_id, if name == "loadingFailed" { Err(error_text) } else { Ok(response) })
            }
            "webSocketCreated" => {
                let Params { request_id, url, .. } = params()?;
                // The event names no frame, so policy has to permit every one that the socket could be in.
                let mut location = self.request_place(tab, event.session, None);
                let state = self.driver.tracker.state();
                let frames = state.frames.values().filter(|frame| frame.session.id() == event.session);
                location.frames.extend(frames.map(|frame| frame.url.clone()));
                if traffic.sockets.len() >= MAX_SOCKETS {
                    traffic.sockets.clear();
                }
                traffic.sockets.insert(request_id, (url.clone(), location.clone()));
                self.on_socket(
                    ledger,
                    location,
                    NetworkRequest { method: "GET".to_owned(), url, ..NetworkRequest::default() },
                )
            }
            "webSocketFrameSent" => {
                let Params { request_id, response: frame, .. } = params()?;
                let (url, location) = traffic.sockets.get(&request_id)?.clone();
                let mut request =
                    NetworkRequest { method: "SEND".to_owned(), url, ..NetworkRequest::default() };
                set_body(&mut request, frame.payload_data, frame.opcode != 1);
                self.on_socket(ledger, location, request)
            }
            "webSocketClosed" => traffic.sockets.remove(&params()?.request_id).map(drop),
            _ => None,
        }
    }

    /// A worker counts as a frame, so that policy judges its site too.
    fn request_place(&self, tab: TabId, session: &str, frame: Option<&str>) -> Location {
        let mut location = self.location(tab, frame);
        let state = self.driver.tracker.state();
        location
            .frames
            .extend(state.workers.get(session).map(|(.., url)| url.trim_start_matches("blob:").to_owned()));
        location
    }

    fn on_socket(&self, ledger: &Ledger, location: Location, request: NetworkRequest) -> Option<()> {
        let weight = request.url.len() + request.body.as_ref().map_or(0, String::len);
        let request = NetworkRequest { resource_type: "websocket", ..request };
        self.sink.try_reserve(ledger.call.clone(), weight)?.fill(location, Activity::Requested(request));
        Some(())
    }

    fn on_request(&self, ledger: &mut Ledger, tab: TabId, session: &str, params: Params) -> Option<()> {
        let Params { request_id, frame_id, r#type, request: sent, redirect_response, .. } = params;
        let is_redirect = redirect_response.is_some();
        if let Some(response) = redirect_response {
            ledger.traffic.answer(&request_id, Ok(response));
        }
        let url = Url::parse(&sent.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let location = self.request_place(tab, session, frame_id.as_deref());
        let is_foreign = || Url::parse(&location.url).is_ok_and(|page| page.origin() != url.origin());
        let is_form = |(method, action): &mut (String, Url)| {
            // The fields of a GET form replace the query.
            let end = if method == "GET" { Position::AfterPath } else { Position::AfterQuery };
            *method == sent.method && action[..end] == url[..end]
        };
        let resource_type = match r#type.as_str() {
            "XHR" | "Fetch" | "EventSource" => "xmlhttprequest",
            "Ping" => "ping",
            "Image" if is_foreign() => "image",
            // A script's `form.submit()` raises no submit event.
            "Document"
                if (is_redirect && !sent.has_post_data)
                    || ledger.traffic.submitted.take_if(is_form).is_some() =>
            {
                return None;
            }
            "Document" if location.frames.is_empty() && sent.has_post_data => "main_frame",
            "Document"
                if !location.frames.is_empty()
                    && (sent.has_post_data || (is_foreign() && url.query().is_some())) =>
            {
                "sub_frame"
            }
            _ => return None,
        };
        let is_withheld = sent.has_post_data && sent.post_data.is_none();
        let weight =
            sent.post_data.as_ref().map_or(if is_withheld { MAX_BODY_BYTES } else { 0 }, String::len);
        let reservation = self.sink.try_reserve(ledger.call.clone(), sent.url.len() + weight)?;
        let mut request =
            NetworkRequest { method: sent.method, url: sent.url, resource_type, ..NetworkRequest::default() };
        if let Some(data) = sent.post_data {
            set_body(&mut request, data, false);
        }
        let session = self.driver.tracker.root.with_id(session);
        let body = is_withheld
            .then(|| session.send_raw("Network.getRequestPostData", json!({ "requestId": request_id })));
        ledger.traffic.waiting.insert(request_id, Waiting { reservation, location, request, body });
        Some(())
    }
}
