//! Applies a context's options to each of its targets.

use followspot_cdp::protocol::browser::{PermissionDescriptor, PermissionSetting, SetPermissionParams};
use followspot_cdp::protocol::emulation::{SetFocusEmulationEnabledParams, SetLocaleOverrideParams};
use followspot_cdp::protocol::network::{EnableParams, SetUserAgentOverrideParams};
use followspot_cdp::{Error, Session};
use futures_util::future::join_all;

use super::state::{ContextState, Enforcement};
use super::{intercept, sockets};

/// Chromium's names for the permission to reach the local network, before and after it was split.
const LOCAL_NETWORK_PERMISSIONS: [&str; 3] = ["local-network-access", "local-network", "loopback-network"];

/// Denies the local network permission, whose prompt no one would answer. A browser that rejects a
/// name has no such prompt.
pub(crate) fn deny_local_network(context: &ContextState, root: &Session) {
    if context.enforcement != Enforcement::None {
        for name in LOCAL_NETWORK_PERMISSIONS {
            let denial = SetPermissionParams::new(PermissionDescriptor::new(name), PermissionSetting::Denied);
            root.post(SetPermissionParams { browser_context_id: context.id.clone(), ..denial });
        }
    }
}

/// Makes a background tab paint, run its timers and accept keys.
///
/// The tab's renderer must be running. Full Chromium 156 usually crashes it if this command is
/// still pending when the first navigation starts.
pub(super) fn emulate_focus(context: &ContextState, session: &Session) {
    if context.enforcement != Enforcement::None {
        session.post(SetFocusEmulationEnabledParams::new(true));
    }
}

/// Overrides the user agent and locale. `kind` is the protocol's target type. Overrides end with the
/// session, so disconnecting from a browser undoes them.
pub(super) fn emulate_user(context: &ContextState, session: &Session, kind: &str) {
    let network = &context.network;
    if network.user_agent.is_some() || network.locale.is_some() {
        if !matches!(kind, "page" | "iframe") {
            // The override applies to a worker's requests only while this domain is enabled.
            enable_network(session);
        }
        let params = SetUserAgentOverrideParams::new(network.user_agent.clone().unwrap_or_default());
        session.post(SetUserAgentOverrideParams { accept_language: network.languages(), ..params });
    }
    if network.locale.is_some() {
        session.post(SetLocaleOverrideParams { locale: network.locale.clone() });
    }
}

/// Sends the commands that enforce the network policy in a target. The future gives the browser's
/// reason if it rejects any of them. A target that has closed rejects nothing.
pub(crate) fn enforce_policy(
    context: &ContextState,
    session: &Session,
    kind: &str,
) -> impl Future<Output = Option<String>> + use<> {
    let mut replies = Vec::from_iter(intercept::enable(context, session, kind));
    let policy = &context.network.connector.policy;
    if context.enforcement == Enforcement::Interception && policy.has_lists() {
        enable_network(session);
        replies.extend(sockets::restrict(policy, session, kind));
    }
    async {
        let mut errors = join_all(replies).await.into_iter().filter_map(Result::err);
        let rejection = errors
            .find(|error| matches!(error, Error::Protocol { .. } | Error::Terminated | Error::TooLarge));
        rejection.map(|error| error.to_string())
    }
}

/// Enables the `Network` domain, without the buffers in which it would keep every body.
pub(crate) fn enable_network(session: &Session) {
    session.post(EnableParams::builder().max_total_buffer_size(0).max_resource_buffer_size(0).build());
}
