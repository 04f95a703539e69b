//! What pages send: background requests, pixels, sockets, and posts that no submit announced.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use followspot_browser::state::TabId;
use followspot_cdp::protocol::network::{EnableParams, GetRequestPostDataParams};
use followspot_cdp::{Event, Pending, Session};
use followspot_recorder::events::{Activity, Location, NetworkRequest, Reservation};
use serde::Deserialize;
use tokio::time::timeout;
use url::{Position, Url};

use crate::functions::REPLY_TIMEOUT;
use crate::timeline::Timeline;

/// Later steps wait for a request's response this long, and then it is recorded without one.
pub const RESPONSE_TIMEOUT_MS: u64 = 1000;
/// The detectors read no more of a body than this.
const MAX_BODY_BYTES: usize = 256 << 10;
const MAX_SOCKETS: usize = 1000;

#[derive(Default)]
pub struct Network {
    pending: HashMap<String, PendingRequest>,
    sockets: HashMap<String, (String, Location)>,
    /// The method and action of a form whose submit has been recorded, until its document is requested.
    pub submitted: Option<(String, Url)>,
}

struct PendingRequest {
    reservation: Reservation,
    location: Location,
    request: NetworkRequest,
    /// A body that was too large for the event, or is a blob.
    body: Option<Pending<RequestData>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    request_id: String,
    frame_id: Option<String>,
    r#type: String,
    url: String,
    error_text: String,
    request: RequestData,
    response: Response,
    redirect_response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct RequestData {
    url: String,
    method: String,
    post_data: Option<String>,
    has_post_data: bool,
    base64_encoded: bool,
}

/// An HTTP response, or a socket's frame.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Response {
    status: i64,
    mime_type: String,
    headers: HashMap<String, String>,
    opcode: u8,
    payload_data: String,
}

impl Network {
    /// Records the requests that have waited at least `age_ms`, as they are.
    pub fn flush(&mut self, age_ms: u64) {
        self.pending
            .extract_if(|_, pending| pending.reservation.age() >= age_ms)
            .for_each(|(_, pending)| pending.publish());
    }

    fn finish(&mut self, id: &str, outcome: Result<Response, String>) -> Option<()> {
        let mut pending = self.pending.remove(id)?;
        let request = &mut pending.request;
        request.duration_ms = Some(pending.reservation.age());
        match outcome {
            Ok(Response { status, mime_type, headers, .. }) => {
                let length = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
                request.content_length = length.and_then(|(_, length)| length.parse().ok());
                (request.status, request.content_type) =
                    (Some(status), Some(mime_type).filter(|t| !t.is_empty()));
            }
            Err(error) => request.error = Some(error),
        }
        pending.publish();
        Some(())
    }

    pub fn on_event(&mut self, timeline: &Timeline, tab: TabId, name: &str, event: &Event) -> Option<()> {
        let params = || event.parse::<Params>();
        match name {
            "requestWillBeSent" => self.on_request(timeline, tab, event.session, params()?),
            "responseReceived" | "loadingFailed" if !self.pending.is_empty() => {
                let Params { request_id, response, error_text, .. } = params()?;
                self.finish(&request_id, if name == "loadingFailed" { Err(error_text) } else { Ok(response) })
            }
            "webSocketCreated" => {
                let Params { request_id, url, .. } = params()?;
                // The event names no frame, so policy has to permit every one that the socket could be in.
                let mut location = request_location(timeline, tab, event.session, None);
                let state = timeline.driver.tabs.state();
                let frames = state.frames().filter(|frame| frame.session == event.session);
                location.frames.extend(frames.map(|frame| frame.url.clone()));
                drop(state);
                if self.sockets.len() >= MAX_SOCKETS {
                    self.sockets.clear();
                }
                self.sockets.insert(request_id, (url.clone(), location.clone()));
                publish_socket(timeline, location, socket_request("GET", url))
            }
            "webSocketFrameSent" => {
                let Params { request_id, response: frame, .. } = params()?;
                let (url, location) = self.sockets.get(&request_id)?.clone();
                let mut request = socket_request("SEND", url);
                set_body(&mut request, frame.payload_data, frame.opcode != 1);
                publish_socket(timeline, location, request)
            }
            "webSocketClosed" => self.sockets.remove(&params()?.request_id).map(drop),
            _ => None,
        }
    }

    fn on_request(&mut self, timeline: &Timeline, tab: TabId, session: &str, params: Params) -> Option<()> {
        let Params { request_id, frame_id, r#type, request: sent, redirect_response, .. } = params;
        let is_redirect = redirect_response.is_some();
        if let Some(response) = redirect_response {
            self.finish(&request_id, Ok(response));
        }
        let url = Url::parse(&sent.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let location = request_location(timeline, tab, session, frame_id.as_deref());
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
                if (is_redirect && !sent.has_post_data) || self.submitted.take_if(is_form).is_some() =>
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
        let is_omitted = sent.has_post_data && sent.post_data.is_none();
        let weight = sent.post_data.as_ref().map_or(if is_omitted { MAX_BODY_BYTES } else { 0 }, String::len);
        let reservation = timeline.try_reserve(sent.url.len() + weight)?;
        let mut request =
            NetworkRequest { method: sent.method, url: sent.url, resource_type, ..NetworkRequest::default() };
        if let Some(data) = sent.post_data {
            set_body(&mut request, data, false);
        }
        let session = timeline.driver.tabs.session(session);
        let body = is_omitted.then(|| session.send_as(GetRequestPostDataParams::new(request_id.clone())));
        self.pending.insert(request_id, PendingRequest { reservation, location, request, body });
        Some(())
    }
}

impl PendingRequest {
    fn publish(self) {
        let Self { reservation, location, mut request, body } = self;
        let Some(body) = body else { return reservation.fill(location, Activity::Requested(request)) };
        tokio::spawn(async move {
            if let Ok(Ok(RequestData { post_data: Some(data), base64_encoded, .. })) =
                timeout(REPLY_TIMEOUT, body).await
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

/// A worker counts as a frame, so that policy judges its site too.
fn request_location(timeline: &Timeline, tab: TabId, session: &str, frame: Option<&str>) -> Location {
    let mut location = timeline.location(tab, frame);
    let state = timeline.driver.tabs.state();
    let worker = state.workers().get(session);
    location.frames.extend(worker.map(|worker| worker.url.trim_start_matches("blob:").to_owned()));
    location
}

fn socket_request(method: &str, url: String) -> NetworkRequest {
    NetworkRequest { method: method.to_owned(), url, resource_type: "websocket", ..NetworkRequest::default() }
}

fn publish_socket(timeline: &Timeline, location: Location, request: NetworkRequest) -> Option<()> {
    let weight = request.url.len() + request.body.as_ref().map_or(0, String::len);
    timeline.try_reserve(weight)?.fill(location, Activity::Requested(request));
    Some(())
}

/// The browser hands over a large body or a blob only from these buffers.
pub fn enable(session: &Session) {
    session.post(EnableParams {
        max_total_buffer_size: Some(2 << 20),
        max_resource_buffer_size: Some(1 << 20),
        max_post_data_size: Some(65_536),
        ..EnableParams::default()
    });
}
