//! Saves and restores the cookies and local storage of a browser context.
//!
//! Local storage is accessible only from a document of its origin. So an internal tab visits each
//! origin in turn and is served an empty page: no request leaves the browser.

use std::collections::HashMap;

use followspot_cdp::Session;
use followspot_cdp::protocol::network::{CookieParam, CookiePartitionKey, SetBypassServiceWorkerParams};
use followspot_cdp::protocol::runtime::{CallArgument, CallFunctionOnParams, EvaluateParams};
use followspot_cdp::protocol::storage::{GetCookiesParams, SetCookiesParams};
use followspot_cdp::protocol::{fetch, page::NavigateParams};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::with_timeout;
use crate::targets::router::TargetRouter;
use crate::targets::setup::enable_network;
use crate::targets::state::ContextState;
use crate::{Cookie, Error, OriginStorage, StorageItem, StorageState};

/// Stores `items`, or lists what is stored if there are none. It gives null in the wrong document.
const EXCHANGE: &str = "function (origin, items) {
  if (location.origin !== origin) return null;
  for (const { name, value } of items) localStorage.setItem(name, value);
  const names = Array.from({ length: items.length ? 0 : localStorage.length }, (_, i) => localStorage.key(i));
  return names.sort().map((name) => ({ name, value: localStorage.getItem(name) }));
}";

pub(super) async fn restore(
    router: &TargetRouter,
    context: &ContextState,
    state: StorageState,
) -> Result<(), Error> {
    let StorageState { cookies, mut origins } = state;
    // One command each, all sent at once: the browser does not say which of several it rejects.
    let mut replies = Vec::new();
    for cookie in cookies {
        let cookies = vec![to_protocol(cookie).map_err(followspot_cdp::Error::from)?];
        replies.push(router.root.send(SetCookiesParams { cookies, browser_context_id: context.id.clone() }));
    }
    for (index, reply) in replies.into_iter().enumerate() {
        with_timeout("taking cookies", reply).await.map_err(|error| match error {
            Error::Cdp(followspot_cdp::Error::Protocol { .. }) => Error::option(
                "storageState",
                format!("cookies[{index}] has a name, value, domain or path that the browser refuses"),
            ),
            error => error,
        })?;
    }
    origins.retain(|storage| !storage.local_storage.is_empty());
    for storage in &origins {
        context.record_origin(&storage.origin);
    }
    exchange(router, context, &mut origins).await
}

/// All cookies, and the local storage of these origins.
pub(super) async fn save(
    router: &TargetRouter,
    context: &ContextState,
    origins: impl IntoIterator<Item = String>,
) -> Result<StorageState, Error> {
    #[derive(Deserialize)]
    struct Reply {
        cookies: Vec<Value>,
    }

    let reply = router.root.send_as::<Reply>(GetCookiesParams { browser_context_id: context.id.clone() });
    let mut origins: Vec<_> =
        origins.into_iter().map(|origin| OriginStorage { origin, local_storage: Vec::new() }).collect();
    exchange(router, context, &mut origins).await?;
    origins.retain(|storage| !storage.local_storage.is_empty());
    let cookies = with_timeout("listing cookies", reply).await?.cookies;
    let cookies = cookies.into_iter().map(from_protocol).collect::<Result<_, _>>();
    Ok(StorageState { cookies: cookies.map_err(followspot_cdp::Error::from)?, origins })
}

/// The cookies to set to turn `before` into `after`. Deleted ones are returned as expired.
pub(super) fn changed_cookies(before: Vec<Cookie>, mut after: Vec<Cookie>) -> Vec<Cookie> {
    let key = |cookie: &Cookie| {
        (cookie.name.clone(), cookie.domain.clone(), cookie.path.clone(), cookie.partition_key.clone())
    };
    let mut before: HashMap<_, _> = before.into_iter().map(|cookie| (key(&cookie), cookie)).collect();
    after.retain(|cookie| before.remove(&key(cookie)).is_none_or(|old| old.value != cookie.value));
    after.extend(before.into_values().map(|deleted| Cookie { expires: 1.0, ..deleted }));
    after
}

fn to_protocol(mut cookie: Cookie) -> serde_json::Result<CookieParam> {
    let is_cross_site = cookie.cross_site_ancestor.unwrap_or(true);
    let partition_key = cookie.partition_key.take().map(|site| CookiePartitionKey::new(site, is_cross_site));
    Ok(CookieParam { partition_key, ..serde_json::from_value(json!(cookie))? })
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

/// Runs [`EXCHANGE`] in each origin, and replaces its items with the result.
async fn exchange(
    router: &TargetRouter,
    context: &ContextState,
    origins: &mut [OriginStorage],
) -> Result<(), Error> {
    if origins.is_empty() {
        return Ok(());
    }
    let tab = with_timeout("opening local storage", router.open_internal_tab(context)).await?;
    tab.session.post(fetch::EnableParams::default());
    // A site's service worker would respond with the real page, and its scripts would run.
    enable_network(&tab.session);
    tab.session.post(SetBypassServiceWorkerParams::new(true));
    for storage in origins {
        storage.local_storage = with_timeout("opening local storage", visit(&tab.session, storage)).await?;
    }
    Ok(())
}

async fn visit(session: &Session, storage: &OriginStorage) -> Result<Vec<StorageItem>, Error> {
    session.send(NavigateParams::new(&storage.origin)).await?;
    let argument = |value| CallArgument::builder().value(value).build();
    let call = CallFunctionOnParams {
        object_id: session.send(EvaluateParams::new("window")).await?.result.object_id,
        arguments: Some(vec![argument(json!(storage.origin)), argument(json!(storage.local_storage))]),
        return_by_value: Some(true),
        ..CallFunctionOnParams::new(EXCHANGE)
    };
    let items = session.send(call).await?.result.value.unwrap_or_default();
    serde_json::from_value(items).map_err(|_| Error::Storage(storage.origin.clone()))
}
