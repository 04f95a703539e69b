//! Start-up checks that a browser can do what a seat depends on.

use followspot_cdp::{Pending, Session};
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::timeout;

use super::seat::ANSWER_TIMEOUT;
use super::setup::Guard;
use super::{BrowserContext, Error};
use followspot_proxy::PROBE_HOST;

/// The first with `Element.ariaLabelledByElements`, which the page script uses.
const OLDEST_CHROME: u32 = 135;

/// Chromium's names for the permission to reach the local network, before and after it was split.
const LOCAL_NETWORK_PERMISSIONS: [&str; 3] = ["local-network-access", "local-network", "loopback-network"];

impl BrowserContext {
    /// Runs before any page of the seat does. `is_first` says that the browser is new to us.
    pub(super) async fn check_browser(&self, is_first: bool) -> Result<(), Error> {
        let place = &self.place;
        let checks = async {
            if is_first {
                check_version(self.root()).await?;
            }
            if place.guard != Guard::None {
                // No one would answer the prompt. A browser that rejects a name has no such prompt.
                for name in LOCAL_NETWORK_PERMISSIONS {
                    let denial = json!({ "permission": { "name": name }, "setting": "denied" });
                    self.root().post_raw("Browser.setPermission", place.in_context(denial));
                }
            }
            let is_needed = match place.guard {
                // The proxy of a context that we create overrides any policy.
                Guard::Gate => is_first,
                Guard::Interception => place.network.route.policy.has_lists(),
                Guard::None => false,
            };
            if !is_needed {
                return Ok(());
            }
            let (tab, target) = self.browser.switchboard.open_private_tab(place).await?;
            tab.post_raw("Runtime.runIfWaitingForDebugger", json!({}));
            let outcome = if place.guard == Guard::Gate {
                self.check_gate(&tab).await
            } else {
                rejection(place.restrict(&tab, "page"))
                    .await
                    .map_or(Ok(()), |why| Err(Error::ListsUnsupported(why)))
            };
            self.root().post_raw("Target.closeTarget", json!({ "targetId": target }));
            outcome
        };
        timeout(ANSWER_TIMEOUT, checks).await.map_err(|_| Error::TimedOut("starting up"))?
    }

    /// A policy or an extension can override the proxy flag, so a request has to be seen at the gate.
    async fn check_gate(&self, tab: &Session) -> Result<(), Error> {
        let load = tab.send_raw::<serde_json::Value>(
            "Page.navigate",
            json!({ "url": format!("http://{PROBE_HOST}/") }),
        );
        tokio::select! {
            biased;
            () = self.place.network.route.probed.cancelled() => Ok(()),
            ended = load => Err(match ended?["errorText"].as_str() {
                Some("net::ERR_BLOCKED_BY_ADMINISTRATOR") => Error::BlockedByPolicy,
                _ => Error::GateBypassed,
            }),
        }
    }
}

async fn check_version(root: &Session) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Version {
        product: String,
    }

    let Version { product } = root.send_raw("Browser.getVersion", json!({})).await?;
    match product.split(['/', '.']).nth(1).and_then(|major| major.parse().ok()) {
        Some(found) if found < OLDEST_CHROME => Err(Error::TooOld { found, needed: OLDEST_CHROME }),
        _ => Ok(()),
    }
}

/// The browser's reason, if it rejected any of the commands. A target that has gone rejects nothing.
pub(super) async fn rejection(replies: Vec<Pending<IgnoredAny>>) -> Option<String> {
    join_all(replies).await.into_iter().find_map(|reply| match reply {
        Err(error @ (followspot_cdp::Error::Protocol { .. } | followspot_cdp::Error::TooLarge)) => {
            Some(error.to_string())
        }
        _ => None,
    })
}
