//! Moving cookies and local storage into and out of a browser context.
//!
//! Local storage can be reached only from a document of its origin. So a private tab visits each
//! origin in turn, and is given an empty page for it: no request leaves the browser.

use std::sync::Arc;

use followspot_cdp::{Event, Session};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::intercept::Paused;
use super::seat::ANSWER_TIMEOUT;
use super::setup::{Place, enable_network};
use super::switchboard::Switchboard;
use super::{Cookie, Error, OriginStorage, StorageItem, StorageState};

/// Stores `items`, or lists what is stored if there are none. It gives null in the wrong document.
const EXCHANGE: &str = "function (origin, items) {
  if (location.origin !== origin) return null;
  for (const { name, value } of items) localStorage.setItem(name, value);
  const names = Array.from({ length: items.length ? 0 : localStorage.length }, (_, i) => localStorage.key(i));
  return names.sort().map((name) => ({ name, value: localStorage.getItem(name) }));
}";

pub(super) async fn restore(
    switchboard: &Switchboard,
    place: &Arc<Place>,
    state: StorageState,
) -> Result<(), Error> {
    // One command each, all sent at once: the browser does not say which of several it refuses.
    let set = |cookie| {
        let params = place.in_context(json!({ "cookies": [to_protocol(cookie)] }));
        switchboard.root.send_raw::<IgnoredAny>("Storage.setCookies", params)
    };
    let replies: Vec<_> = state.cookies.iter().map(set).collect();
    for (index, reply) in replies.into_iter().enumerate() {
        match timeout(ANSWER_TIMEOUT, reply).await.map_err(|_| Error::TimedOut("taking cookies"))? {
            Err(followspot_cdp::Error::Protocol { .. }) => {
                let problem =
                    format!("cookies[{index}] has a name, value, domain or path that the browser refuses");
                return Err(Error::option("storageState", problem));
            }
            outcome => outcome?,
        };
    }
    let origins: Vec<_> =
        state.origins.into_iter().filter(|storage| !storage.local_storage.is_empty()).collect();
    for storage in &origins {
        place.note_origin(&storage.origin);
    }
    exchange(switchboard, place, origins).await.map(drop)
}

/// All cookies, and the local storage of these origins.
pub(super) async fn save(
    switchboard: &Switchboard,
    place: &Arc<Place>,
    origins: impl IntoIterator<Item = String>,
) -> Result<StorageState, Error> {
    #[derive(Deserialize)]
    struct Jar {
        cookies: Vec<Value>,
    }

    let jar = switchboard.root.send_raw::<Jar>("Storage.getCookies", place.in_context(json!({})));
    let seen =
        origins.into_iter().map(|origin| OriginStorage { origin, local_storage: Vec::new() }).collect();
    let mut origins = exchange(switchboard, place, seen).await?;
    origins.retain(|storage| !storage.local_storage.is_empty());
    let jar = timeout(ANSWER_TIMEOUT, jar).await.map_err(|_| Error::TimedOut("listing cookies"))??;
    let cookies = jar.cookies.into_iter().map(from_protocol).collect::<Result<_, _>>();
    Ok(StorageState { cookies: cookies.map_err(followspot_cdp::Error::from)?, origins })
}

fn to_protocol(cookie: &Cookie) -> Value {
    let mut fields = json!(cookie);
    if let Some(site) = &cookie.partition_key {
        let below_other_site = cookie.cross_site_ancestor.unwrap_or(true);
        fields["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": below_other_site });
    }
    fields
}

fn from_protocol(mut fields: Value) -> serde_json::Result<Cookie> {
    let partition =
        fields.as_object_mut().and_then(|fields| fields.remove("partitionKey")).unwrap_or_default();
    Ok(Cookie {
        partition_key: partition["topLevelSite"].as_str().map(str::to_owned),
        cross_site_ancestor: partition["hasCrossSiteAncestor"].as_bool(),
        ..serde_json::from_value(fields)?
    })
}

/// Runs [`EXCHANGE`] in each origin, and gives what it returns there.
async fn exchange(
    switchboard: &Switchboard,
    place: &Arc<Place>,
    mut origins: Vec<OriginStorage>,
) -> Result<Vec<OriginStorage>, Error> {
    /// Closes the tab however the exchange ends.
    struct Tab<'a>(&'a Session, String);
    impl Drop for Tab<'_> {
        fn drop(&mut self) {
            self.0.post_raw("Target.closeTarget", json!({ "targetId": self.1 }));
        }
    }

    if origins.is_empty() {
        return Ok(origins);
    }
    let late = |_| Error::TimedOut("opening local storage");
    let (session, target) =
        timeout(ANSWER_TIMEOUT, switchboard.open_private_tab(place)).await.map_err(late)??;
    let _tab = Tab(&switchboard.root, target);
    session.post_raw("Fetch.enable", json!({}));
    // A site's service worker would answer with the real page, and its scripts would run.
    enable_network(&session);
    session.post_raw("Network.setBypassServiceWorker", json!({ "bypass": true }));
    session.post_raw("Runtime.runIfWaitingForDebugger", json!({}));
    for storage in &mut origins {
        let items = timeout(ANSWER_TIMEOUT, visit(&session, storage)).await.map_err(late)??;
        storage.local_storage = items.ok_or_else(|| Error::Storage(storage.origin.clone()))?;
    }
    Ok(origins)
}

async fn visit(
    session: &Session,
    storage: &OriginStorage,
) -> Result<Option<Vec<StorageItem>>, followspot_cdp::Error> {
    #[derive(Deserialize)]
    struct Evaluated {
        result: Object,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Object {
        object_id: Option<String>,
        #[serde(default)]
        value: Value,
    }

    session.send_raw::<IgnoredAny>("Page.navigate", json!({ "url": storage.origin })).await?;
    let window: Evaluated = session.send_raw("Runtime.evaluate", json!({ "expression": "window" })).await?;
    let call = json!({
        "objectId": window.result.object_id,
        "functionDeclaration": EXCHANGE,
        "arguments": [{ "value": storage.origin }, { "value": storage.local_storage }],
        "returnByValue": true,
    });
    let outcome: Evaluated = session.send_raw("Runtime.callFunctionOn", call).await?;
    Ok(serde_json::from_value(outcome.result.value).ok())
}

pub(super) fn answer_with_empty_page(session: &Session, event: &Event) {
    if let Some(Paused { request_id, .. }) = event.parse() {
        let headers = [json!({ "name": "content-type", "value": "text/html" })];
        let page =
            json!({ "requestId": request_id, "responseCode": 200, "responseHeaders": headers, "body": "" });
        session.post_raw("Fetch.fulfillRequest", page);
    }
}
