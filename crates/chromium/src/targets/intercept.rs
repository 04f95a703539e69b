//! Request interception: blocks requests, adds headers and answers proxy challenges.
//!
//! Each pause costs a round trip, so as little as possible is paused. Behind the proxy server that
//! is documents: the proxy would refuse them too, but the tab would then show an error page. With
//! no domain lists nothing is paused there, since any pattern at all slows every request.

use std::collections::BTreeMap;
use std::sync::Arc;

use followspot_cdp::protocol::fetch::{
    AuthChallenge, AuthChallengeResponse, AuthChallengeResponseResponse, AuthChallengeSource,
    ContinueRequestParams, ContinueWithAuthParams, EnableParams, FailRequestParams, FulfillRequestParams,
    HeaderEntry, RequestPattern, RequestStage,
};
use followspot_cdp::protocol::network::{ErrorReason, ResourceType};
use followspot_cdp::{Ack, Event, Session};
use followspot_policy::is_external;
use serde::Deserialize;
use url::Url;

use super::state::{ContextState, Enforcement};

/// Wider than the link-local ranges, since a pattern is only a wildcard over the whole URL.
const LINK_LOCAL_PATTERNS: &[&str] = &["*://169.254.*", "*://*@169.254.*", "*://[*", "*://*@[*"];
const MAX_CHALLENGES: usize = 64;

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct RequestPaused {
    request_id: String,
    request: HttpRequest,
    frame_id: String,
    resource_type: String,
    auth_challenge: Option<AuthChallenge>,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    response_headers: Vec<HeaderEntry>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct HttpRequest {
    url: String,
    headers: BTreeMap<String, String>,
}

/// Enables interception in a target, if the context needs any.
pub(super) fn enable(context: &ContextState, session: &Session, kind: &str) -> Option<Ack> {
    let mut patterns = request_patterns(context);
    // A connected browser would hand a redirect to another scheme to a program on its host.
    if context.network.pauses_responses || context.enforcement == Enforcement::Interception {
        patterns.push(RequestPattern { request_stage: Some(RequestStage::Response), ..documents() });
    }
    // A dedicated worker's requests are paused in its page's session.
    (!patterns.is_empty() && kind != "worker").then(|| {
        session.send_as(EnableParams {
            patterns: Some(patterns),
            handle_auth_requests: Some(context.login.is_some()),
        })
    })
}

fn documents() -> RequestPattern {
    RequestPattern::builder().resource_type(ResourceType::Document).build()
}

fn request_patterns(context: &ContextState) -> Vec<RequestPattern> {
    let (policy, headers) = (&context.network.connector.policy, &context.network.headers);
    let is_intercepting = context.enforcement == Enforcement::Interception;
    let pattern = |text: &str| RequestPattern::builder().url_pattern(text).build();
    if context.login.is_some()
        || (is_intercepting && (policy.has_lists() || policy.has_address_rules()))
        || headers.iter().any(|entry| !entry.domain.ranges().is_empty())
    {
        return vec![pattern("*")];
    }
    let names = headers.iter().flat_map(|entry| entry.domain.names());
    let mut patterns: Vec<_> = names.map(|name| pattern(&format!("*{name}*"))).collect();
    if policy.has_lists() || is_intercepting {
        patterns.push(documents());
    }
    if is_intercepting {
        patterns.extend(LINK_LOCAL_PATTERNS.iter().copied().map(pattern));
    }
    patterns
}

pub(super) fn on_request(context: Arc<ContextState>, session: Session, event: &Event) {
    let Some(paused) = event.parse::<RequestPaused>() else { return };
    if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
        return on_response(&context, &session, event, paused);
    }
    let RequestPaused { request_id, request, frame_id, resource_type, .. } = paused;
    // The check may need a DNS lookup, which the reader task cannot wait for.
    tokio::spawn(async move {
        let fail = |reason| session.post(FailRequestParams::new(request_id.clone(), reason));
        let Ok(url) = Url::parse(&request.url) else { return fail(ErrorReason::BlockedByClient) };
        let is_document = resource_type == "Document";
        let is_intercepting = context.enforcement == Enforcement::Interception;
        // With no proxy server, nothing else would see that a document's host resolves to a link-local address.
        let refusal = context.network.connector.refusal(&url, is_document && is_intercepting);
        match if is_document || is_intercepting { refusal.await } else { None } {
            Some(refusal) if is_document => {
                context.listener().inspect(|listener| listener.refused(&frame_id, &url, &refusal));
                // Only this reason keeps the current page and shows no error page.
                fail(ErrorReason::Aborted);
            }
            Some(_) => fail(ErrorReason::BlockedByClient),
            None => {
                let headers = with_extra_headers(&context, &url, request.headers);
                session.post(ContinueRequestParams { headers, ..ContinueRequestParams::new(request_id) });
            }
        }
    });
}

fn on_response(context: &ContextState, session: &Session, event: &Event, paused: RequestPaused) {
    let is_redirect = matches!(paused.response_status_code, Some(300..=399));
    let location = paused.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case("location"));
    match (context.listener(), location.filter(|location| is_redirect && is_external(&location.value))) {
        (listener, Some(location)) => {
            listener.inspect(|listener| listener.refused_scheme(&paused.frame_id, &location.value));
            session.post(FailRequestParams::new(paused.request_id, ErrorReason::Aborted));
        }
        (Some(listener), None) if context.network.pauses_responses => listener.event(event),
        _ => session.post(ContinueRequestParams::new(paused.request_id)),
    }
}

/// The request's headers with the extra ones, if there are any. They apply to this hop only: a
/// redirect is paused again, and starts from the page's own headers.
fn with_extra_headers(
    context: &ContextState,
    url: &Url,
    mut headers: BTreeMap<String, String>,
) -> Option<Vec<HeaderEntry>> {
    let mut extra = context.network.headers_for(url).peekable();
    extra.peek()?;
    for (name, value) in extra {
        headers.retain(|known, _| !known.eq_ignore_ascii_case(name));
        headers.insert(name.clone(), value.clone());
    }
    Some(headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect())
}

/// Sends the proxy's credentials to the proxy, once per request, and never to a site.
pub(super) fn on_auth(context: &ContextState, session: &Session, event: &Event) {
    let Some(RequestPaused { request_id, auth_challenge, .. }) = event.parse() else { return };
    let from_proxy =
        auth_challenge.and_then(|challenge| challenge.source) == Some(AuthChallengeSource::Proxy);
    let mut challenged = context.challenged.lock();
    let response = match context.login.clone() {
        Some((name, password)) if from_proxy && !challenged.contains(&request_id) => {
            challenged.push_front(request_id.clone());
            challenged.truncate(MAX_CHALLENGES);
            let response = AuthChallengeResponseResponse::ProvideCredentials;
            AuthChallengeResponse { response, username: Some(name), password: Some(password) }
        }
        _ => AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth),
    };
    session.post(ContinueWithAuthParams::new(request_id, response));
}

pub(super) fn fulfill_with_empty_page(session: &Session, event: &Event) {
    let Some(RequestPaused { request_id, .. }) = event.parse() else { return };
    session.post(FulfillRequestParams {
        response_headers: Some(vec![HeaderEntry::new("content-type", "text/html")]),
        body: Some(String::new().into()),
        ..FulfillRequestParams::new(request_id, 200)
    });
}
