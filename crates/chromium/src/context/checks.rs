//! Start-up checks that the browser supports what a context depends on.

use followspot_cdp::protocol::browser::GetVersionParams;
use followspot_cdp::protocol::page::NavigateParams;
use followspot_proxy::PROBE_HOST;
use serde_json::Value;

use crate::Error;
use crate::targets::router::TargetRouter;
use crate::targets::setup::enforce_policy;
use crate::targets::state::{ContextState, Enforcement};

/// The first with `Element.ariaLabelledByElements`, which the page script uses.
const OLDEST_CHROME: u32 = 135;

/// Checks a context. `is_first` means that the browser is new to us too.
pub(super) async fn run(router: &TargetRouter, context: &ContextState, is_first: bool) -> Result<(), Error> {
    if is_first {
        check_version(&router.root.send_as(GetVersionParams {}).await?)?;
    }
    match context.enforcement {
        // Only the default context needs this: the proxy of one that we create overrides any policy.
        Enforcement::Proxy if is_first => check_proxy(router, context).await,
        // A connected browser may lack a command that the domain lists depend on.
        Enforcement::Interception if context.network.connector.policy.has_lists() => {
            let tab = router.open_internal_tab(context).await?;
            let rejection = enforce_policy(context, &tab.session, "page").await;
            rejection.map_or(Ok(()), |reason| Err(Error::ListsUnsupported(reason)))
        }
        _ => Ok(()),
    }
}

fn check_version(reply: &Value) -> Result<(), Error> {
    match reply["product"].as_str().and_then(|product| product.split(['/', '.']).nth(1)?.parse().ok()) {
        Some(found) if found < OLDEST_CHROME => Err(Error::TooOld { found, needed: OLDEST_CHROME }),
        _ => Ok(()),
    }
}

/// A policy or an extension can override the proxy flag, so a request must reach the proxy server.
async fn check_proxy(router: &TargetRouter, context: &ContextState) -> Result<(), Error> {
    let tab = router.open_internal_tab(context).await?;
    let navigation = tab.session.send(NavigateParams::new(format!("http://{PROBE_HOST}/")));
    tokio::select! {
        biased;
        () = context.network.connector.probed.cancelled() => Ok(()),
        reply = navigation => Err(match reply?.error_text.as_deref() {
            Some("net::ERR_BLOCKED_BY_ADMINISTRATOR") => Error::BlockedByPolicy,
            _ => Error::ProxyBypassed,
        }),
    }
}
