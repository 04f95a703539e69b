//! Tells the page script what it cannot see for itself: which elements have click listeners, which
//! hold frames, and where closed shadow roots are.

use std::collections::{HashMap, HashSet};

use followspot_cdp::protocol::dom::{BackendNodeId, GetFrameOwnerParams, ResolveNodeParams};
use followspot_cdp::protocol::dom_debugger::GetEventListenersParams;
use followspot_cdp::protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId, ReleaseObjectGroupParams,
    RemoteObjectId, SerializationOptions, SerializationOptionsSerialization,
};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ScriptContext;
use crate::error::Result;

/// Each costs a command, once per document.
const MAX_NEW_NODES: usize = 3000;
/// A node that listens for this many kinds of event is a framework's root, not a control.
const FRAMEWORK_ROOT_KINDS: usize = 24;
const PRESSES: [&str; 7] =
    ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick", "contextmenu"];
const GROUP: &str = "followspot-discovery";

/// What the page script of a document has been told.
#[derive(Debug, Default)]
pub(super) struct Discovered {
    document: Option<RemoteObjectId>,
    listeners: HashSet<i64>,
    frames: HashSet<String>,
}

/// Why the page script is given a node.
pub enum NodeRole {
    Listener,
    ShadowRoot,
    FileChooser,
    /// It holds the frame with this id.
    FrameOwner(String),
}

/// With its backend node id.
pub type DiscoveredNode = (i64, NodeRole);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    object_id: Option<RemoteObjectId>,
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

/// Discovers nodes in one document. A method that returns a future has sent its commands already.
#[derive(Clone, Copy)]
pub struct NodeDiscovery<'a>(pub &'a ScriptContext);

impl<'a> NodeDiscovery<'a> {
    pub(crate) fn has_run(self) -> bool {
        self.0.discovered.lock().document.is_some()
    }

    /// The document as the page's own world has it. Asking for listeners through an isolated world's
    /// handle crashes the renderer soon after (seen on Chromium 156). Takes one round trip, once.
    pub(crate) async fn document_handle(self, page_context: String) -> Result<RemoteObjectId> {
        if let Some(handle) = self.0.discovered.lock().document.clone() {
            return Ok(handle);
        }
        let command =
            EvaluateParams { unique_context_id: Some(page_context), ..EvaluateParams::new("document") };
        let handle = self.0.session.send_as::<Holder>(command).await?.object.object_id.unwrap_or_default();
        Ok(self.0.discovered.lock().document.insert(handle).clone())
    }

    /// The nodes that have gained a click listener.
    pub(crate) fn new_listeners(
        self,
        document: RemoteObjectId,
    ) -> impl Future<Output = Result<Vec<DiscoveredNode>>> + use<'a> {
        let command = GetEventListenersParams { object_id: document, depth: Some(-1), pierce: Some(true) };
        let reply = self.0.session.send_as::<Listeners>(command);
        async move {
            let listeners = reply.await?.listeners;
            let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
            for listener in &listeners {
                kinds.entry(listener.backend_node_id.unwrap_or(0)).or_default().insert(&listener.r#type);
            }
            let discovered = self.0.discovered.lock();
            kinds.retain(|_, kinds| {
                kinds.len() < FRAMEWORK_ROOT_KINDS && PRESSES.iter().any(|press| kinds.contains(press))
            });
            let mut nodes: Vec<_> =
                kinds.into_keys().filter(|node| *node != 0 && !discovered.listeners.contains(node)).collect();
            nodes.sort_unstable();
            Ok(nodes.into_iter().take(MAX_NEW_NODES).map(|node| (node, NodeRole::Listener)).collect())
        }
    }

    /// The elements that hold those of `frames` that are new.
    pub(crate) fn new_owners(
        self,
        mut frames: Vec<String>,
    ) -> impl Future<Output = Vec<DiscoveredNode>> + use<> {
        let mut discovered = self.0.discovered.lock();
        discovered.frames.retain(|known| frames.contains(known));
        frames.retain(|frame| !discovered.frames.contains(frame));
        let owners = join_all(frames.into_iter().map(|frame| {
            let owner = self.0.session.send(GetFrameOwnerParams::new(frame.clone()));
            async { Some((*owner.await.ok()?.backend_node_id.inner(), NodeRole::FrameOwner(frame))) }
        }));
        async { owners.await.into_iter().flatten().collect() }
    }

    /// The closed shadow roots among the elements that walks have marked as candidates.
    pub(crate) fn closed_roots(self) -> impl Future<Output = Vec<DiscoveredNode>> + use<> {
        let reply = self.0.session.send_as::<Holder>(CallFunctionOnParams {
            object_group: Some(GROUP.into()),
            serialization_options: Some(SerializationOptions {
                additional_parameters: Some(json!({ "maxNodeDepth": 0, "includeShadowTree": "none" })),
                ..SerializationOptions::new(SerializationOptionsSerialization::Deep)
            }),
            ..self.0.function("() => followspot.takeCandidates()", Vec::new())
        });
        // Lets the page collect the nodes that the protocol has handled.
        self.0.session.post(ReleaseObjectGroupParams::new(GROUP));
        async {
            let list =
                reply.await.ok().and_then(|holder| holder.object.deep_serialized_value).unwrap_or_default();
            let roots = list["value"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|node| &node["value"]["shadowRoot"]["value"]);
            let closed = roots.filter(|root| root["mode"] == "closed");
            closed.filter_map(|root| Some((root["backendNodeId"].as_i64()?, NodeRole::ShadowRoot))).collect()
        }
    }

    /// Hands nodes to the page script. Calls that are sent after this returns know of them.
    pub async fn adopt(self, nodes: Vec<DiscoveredNode>) {
        if nodes.is_empty() {
            return;
        }
        let resolve = |(node, _): &DiscoveredNode| {
            self.0.session.send_as::<Holder>(resolve_node(self.0.id, *node, GROUP))
        };
        let objects = join_all(nodes.iter().map(resolve)).await;
        let (mut roles, mut arguments) = (Vec::new(), vec![CallArgument::default()]);
        let mut discovered = self.0.discovered.lock();
        for ((node, role), object) in nodes.into_iter().zip(objects) {
            let role = match role {
                NodeRole::ShadowRoot => "root".to_owned(),
                NodeRole::FileChooser => "chooser".to_owned(),
                NodeRole::Listener => {
                    discovered.listeners.insert(node);
                    "listener".to_owned()
                }
                NodeRole::FrameOwner(frame) => {
                    discovered.frames.insert(frame.clone());
                    frame
                }
            };
            if let Some(id) = object.ok().and_then(|holder| holder.object.object_id) {
                roles.push(role);
                arguments.push(CallArgument { object_id: Some(id), ..CallArgument::default() });
            }
        }
        arguments[0].value = Some(roles.into());
        self.0.session.post(self.0.function("(...all) => followspot.registerNodes(...all)", arguments));
    }
}

/// The command that takes a handle on a node, in one context and object group.
pub fn resolve_node(context: i64, node: i64, group: &str) -> ResolveNodeParams {
    ResolveNodeParams {
        node_id: None,
        backend_node_id: Some(BackendNodeId::new(node)),
        object_group: Some(group.to_owned()),
        execution_context_id: Some(ExecutionContextId::new(context)),
    }
}
