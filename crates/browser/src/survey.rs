//! Tells the page script what it cannot see for itself: which elements have click listeners, which
//! hold frames, and where closed shadow roots are.

use std::collections::{HashMap, HashSet};

use followspot_cdp::Pending;
use followspot_cdp::protocol::runtime::{CallArgument, RemoteObjectId};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Result;
use crate::world::World;

/// Each costs a command, once per document.
const MAX_NEW_NODES: usize = 3000;
/// A node that listens for this many kinds of event is a framework's root, not a control.
const FRAMEWORK_ROOT_KINDS: usize = 24;
const PRESSES: [&str; 7] =
    ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick", "contextmenu"];
const TYPING: [&str; 5] = ["keydown", "keypress", "keyup", "beforeinput", "textInput"];
const GROUP: &str = "followspot-survey";

/// What the page script of a document has been told.
#[derive(Debug, Default)]
pub(crate) struct Surveyed {
    document: Option<String>,
    listeners: HashSet<i64>,
    frames: HashSet<String>,
    /// No node was listening for keys, or for an edit that is about to happen.
    deaf: bool,
}

/// A node for the page script, and the role that `adopt` in `injected/survey.ts` gives it.
pub(crate) type Finding = (i64, String);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    object_id: Option<String>,
    deep_serialized_value: Option<Value>,
}

#[derive(Deserialize)]
struct Holder {
    #[serde(alias = "result")]
    object: Object,
}

#[derive(Deserialize)]
struct Listeners {
    listeners: Vec<Listener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listener {
    #[serde(default)]
    r#type: String,
    backend_node_id: Option<i64>,
}

impl World {
    pub(crate) fn is_surveyed(&self) -> bool {
        self.surveyed.lock().document.is_some()
    }

    /// Whether the page, when last surveyed, could tell real typing from an edit made in place.
    pub(crate) fn hears_typing(&self) -> bool {
        !self.surveyed.lock().deaf
    }

    /// The document as the page's own world has it. Asking for listeners through an isolated world's
    /// handle crashes the renderer soon after (seen on Chromium 156). Takes one round trip, once.
    pub(crate) async fn document_handle(&self, page_context: &str) -> Result<String> {
        if let Some(handle) = self.surveyed.lock().document.clone() {
            return Ok(handle);
        }
        let found: Holder = self
            .session
            .send_raw(
                "Runtime.evaluate",
                json!({ "expression": "document", "uniqueContextId": page_context }),
            )
            .await?;
        let handle = found.object.object_id.unwrap_or_default();
        self.surveyed.lock().document = Some(handle.clone());
        Ok(handle)
    }

    /// Asks at once for the nodes that have gained a click listener.
    pub(crate) fn new_listeners(&self, handle: &str) -> impl Future<Output = Result<Vec<Finding>>> + use<'_> {
        let params = json!({ "objectId": handle, "depth": -1, "pierce": true });
        let reply: Pending<Listeners> = self.session.send_raw("DOMDebugger.getEventListeners", params);
        async move {
            let listeners = reply.await?.listeners;
            let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
            for listener in &listeners {
                kinds.entry(listener.backend_node_id.unwrap_or(0)).or_default().insert(&listener.r#type);
            }
            let mut surveyed = self.surveyed.lock();
            surveyed.deaf = !listeners.iter().any(|listener| TYPING.contains(&&*listener.r#type));
            let known = &surveyed.listeners;
            let mut nodes: Vec<_> = (kinds.into_iter())
                .filter(|(node, kinds)| {
                    *node != 0 && !known.contains(node) && kinds.len() < FRAMEWORK_ROOT_KINDS
                })
                .filter(|(_, kinds)| PRESSES.iter().any(|press| kinds.contains(press)))
                .map(|(node, _)| (node, "listener".to_owned()))
                .collect();
            nodes.sort_unstable();
            nodes.truncate(MAX_NEW_NODES);
            Ok(nodes)
        }
    }

    /// Asks at once for the elements that hold those of `frames` that are new.
    pub(crate) fn new_owners(&self, frames: Vec<String>) -> impl Future<Output = Vec<Finding>> + use<> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Owner {
            backend_node_id: i64,
        }
        let mut surveyed = self.surveyed.lock();
        surveyed.frames.retain(|known| frames.contains(known));
        let asked: Vec<_> = (frames.into_iter().filter(|frame| !surveyed.frames.contains(frame)))
            .map(|frame| {
                (self.session.send_raw::<Owner>("DOM.getFrameOwner", json!({ "frameId": frame })), frame)
            })
            .collect();
        let owners = join_all(
            asked
                .into_iter()
                .map(|(owner, frame)| async { Some((owner.await.ok()?.backend_node_id, frame)) }),
        );
        async { owners.await.into_iter().flatten().collect() }
    }

    /// Asks at once for the closed shadow roots among the elements that walks have suspected.
    pub(crate) fn closed_roots(&self) -> impl Future<Output = Vec<Finding>> + use<> {
        let params = json!({
            "functionDeclaration": "() => followspot.takeSuspects()",
            "uniqueContextId": self.unique_id,
            "objectGroup": GROUP,
            "serializationOptions": {
                "serialization": "deep",
                "additionalParameters": { "maxNodeDepth": 0, "includeShadowTree": "none" },
            },
        });
        let reply: Pending<Holder> = self.session.send_raw("Runtime.callFunctionOn", params);
        self.release();
        async {
            let list =
                reply.await.ok().and_then(|holder| holder.object.deep_serialized_value).unwrap_or_default();
            let roots = list["value"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|node| &node["value"]["shadowRoot"]["value"]);
            let closed = roots.filter(|root| root["mode"] == "closed");
            closed.filter_map(|root| Some((root["backendNodeId"].as_i64()?, "root".to_owned()))).collect()
        }
    }

    /// Hands nodes to the page script. Calls that are sent after this returns know of them.
    pub(crate) async fn adopt(&self, findings: Vec<Finding>) {
        if findings.is_empty() {
            return;
        }
        let resolve = |(node, _): &Finding| {
            let params =
                json!({ "backendNodeId": node, "executionContextId": self.context_id, "objectGroup": GROUP });
            self.session.send_raw::<Holder>("DOM.resolveNode", params)
        };
        let objects = join_all(findings.iter().map(resolve)).await;
        let (mut roles, mut arguments) = (Vec::new(), vec![CallArgument::default()]);
        let mut surveyed = self.surveyed.lock();
        for ((node, role), object) in findings.into_iter().zip(objects) {
            match role.as_str() {
                "root" | "chooser" => {}
                "listener" => _ = surveyed.listeners.insert(node),
                frame => _ = surveyed.frames.insert(frame.to_owned()),
            }
            if let Some(id) = object.ok().and_then(|holder| holder.object.object_id) {
                roles.push(role);
                arguments.push(CallArgument {
                    object_id: Some(RemoteObjectId::new(id)),
                    ..CallArgument::default()
                });
            }
        }
        arguments[0].value = Some(roles.into());
        self.session.send_as::<serde::de::IgnoredAny>(
            self.function("(...all) => followspot.adopt(...all)", arguments),
        );
    }

    /// Lets the page collect the nodes that the protocol has handled.
    fn release(&self) {
        self.session.post_raw("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }));
    }
}
