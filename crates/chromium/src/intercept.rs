//! Requests that the browser pauses for us: to refuse them, add headers, or log in to a proxy.
//!
//! Each pause costs a round trip, so only what needs one is paused. Behind the gate that is
//! documents: the gate would refuse them too, but by then the tab has left its page for an error.
//! With no lists nothing is paused there, since any pattern at all slows every request.

use std::collections::BTreeMap;
use std::sync::Arc;

use followspot_cdp::{Event, Pending, Session};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::Url;

use super::setup::{Guard, Place};
use followspot_policy::is_external;

/// Wider than the link-local ranges, since a pattern is only a wildcard over the whole URL.
const LINK_LOCAL_PATTERNS: &[&str] = &["*://169.254.*", "*://*@169.254.*", "*://[*", "*://*@[*"];
const REMEMBERED_CHALLENGES: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paused {
    pub request_id: String,
    request: Request,
    #[serde(default)]
    frame_id: String,
    #[serde(default)]
    resource_type: String,
    auth_challenge: Option<Challenge>,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    response_headers: Vec<Header>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Challenge {
    source: Option<String>,
}

/// Asks a target to pause what the place has to see.
pub(super) fn enable(place: &Place, session: &Session, kind: &str) -> Option<Pending<IgnoredAny>> {
    let mut patterns = patterns(place);
    // A connected browser would hand a redirect to another scheme to a program on its host.
    if place.network.pauses_responses || place.guard == Guard::Interception {
        patterns.push(json!({ "resourceType": "Document", "requestStage": "Response" }));
    }
    // A dedicated worker's requests are paused in its page's session.
    (!patterns.is_empty() && kind != "worker").then(|| {
        session.send_raw(
            "Fetch.enable",
            json!({ "patterns": patterns, "handleAuthRequests": place.login.is_some() }),
        )
    })
}

fn patterns(place: &Place) -> Vec<Value> {
    let (policy, headers) = (&place.network.route.policy, &place.network.headers);
    let has_lists = policy.has_lists();
    let pattern = |text: &str| json!({ "urlPattern": text });
    if place.login.is_some()
        || ((has_lists || policy.has_address_rules()) && place.guard == Guard::Interception)
        || headers.iter().any(|entry| !entry.domain.ranges().is_empty())
    {
        return vec![pattern("*")];
    }
    let names = headers.iter().flat_map(|entry| entry.domain.names());
    let mut patterns: Vec<_> = names.map(|name| pattern(&format!("*{name}*"))).collect();
    if has_lists || place.guard == Guard::Interception {
        patterns.push(json!({ "resourceType": "Document" }));
    }
    if place.guard == Guard::Interception {
        patterns.extend(LINK_LOCAL_PATTERNS.iter().copied().map(pattern));
    }
    patterns
}

pub(super) fn on_request(place: Arc<Place>, session: Session, event: &Event) {
    let Some(paused) = event.parse::<Paused>() else { return };
    if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
        return on_response(&place, &session, event, &paused);
    }
    let Paused { request_id, request, frame_id, resource_type, .. } = paused;
    // The verdict may need a look-up, which the reader task cannot wait for.
    tokio::spawn(async move {
        let fail = |reason| {
            session.post_raw("Fetch.failRequest", json!({ "requestId": request_id, "errorReason": reason }));
        };
        // What we cannot read we cannot judge.
        let Ok(url) = Url::parse(&request.url) else { return fail("BlockedByClient") };
        let is_document = resource_type == "Document";
        let is_judged = is_document || place.guard == Guard::Interception;
        // With no gate, nothing else would see that a document's name leads to a link-local address.
        let resolve = is_document && place.guard == Guard::Interception;
        match if is_judged { place.network.route.refusal(&url, resolve).await } else { None } {
            Some(why) if is_document => {
                if let Some(sink) = place.sink() {
                    sink.refused(&frame_id, &url, &why);
                }
                // This reason alone shows no error page, and leaves the current one in place.
                fail("Aborted");
            }
            Some(_) => fail("BlockedByClient"),
            None => {
                let mut params = json!({ "requestId": request_id });
                if let Some(headers) = with_extra_headers(&place, &url, request.headers) {
                    params["headers"] = headers;
                }
                session.post_raw("Fetch.continueRequest", params);
            }
        }
    });
}

fn on_response(place: &Place, session: &Session, event: &Event, paused: &Paused) {
    let is_redirect = matches!(paused.response_status_code, Some(300..=399));
    let location = paused.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case("location"));
    match (place.sink(), location.filter(|location| is_redirect && is_external(&location.value))) {
        (sink, Some(location)) => {
            sink.into_iter().for_each(|sink| sink.refused_scheme(&paused.frame_id, &location.value));
            session.post_raw(
                "Fetch.failRequest",
                json!({ "requestId": paused.request_id, "errorReason": "Aborted" }),
            );
        }
        (Some(sink), None) if place.network.pauses_responses => sink.event(event),
        _ => session.post_raw("Fetch.continueRequest", json!({ "requestId": paused.request_id })),
    }
}

/// The request's headers with the extra ones, if there are any. They hold for this hop only: a
/// redirect is paused again, and starts from the page's own headers.
fn with_extra_headers(place: &Place, url: &Url, mut headers: BTreeMap<String, String>) -> Option<Value> {
    let mut extra = place.network.headers_for(url).peekable();
    extra.peek()?;
    for (name, value) in extra {
        headers.retain(|known, _| !known.eq_ignore_ascii_case(name));
        headers.insert(name.clone(), value.clone());
    }
    Some(headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect())
}

/// Gives the proxy's login to the proxy, once a request, and never to a site.
pub(super) fn on_challenge(place: &Place, session: &Session, event: &Event) {
    let Some(Paused { request_id, auth_challenge, .. }) = event.parse() else { return };
    let from_proxy = auth_challenge.is_some_and(|challenge| challenge.source.as_deref() == Some("Proxy"));
    let mut challenged = place.challenged.lock();
    let answer = match &place.login {
        Some((name, password)) if from_proxy && !challenged.contains(&request_id) => {
            challenged.push_front(request_id.clone());
            challenged.truncate(REMEMBERED_CHALLENGES);
            json!({ "response": "ProvideCredentials", "username": name, "password": password })
        }
        _ => json!({ "response": "CancelAuth" }),
    };
    session.post_raw(
        "Fetch.continueWithAuth",
        json!({ "requestId": request_id, "authChallengeResponse": answer }),
    );
}
