//! The page script of `injected/`: where it runs, what can be asked of it, and what it is told.

mod context;
mod discovery;
pub mod functions;

use std::sync::Arc;

pub use context::{PageCall, ScriptContext};
pub use discovery::{DiscoveredNode, NodeDiscovery, NodeRole, resolve_node};

/// The scripts that every document gets.
#[derive(Clone)]
pub struct PageScripts {
    /// Runs in our isolated world.
    pub isolated: Arc<str>,
    /// Runs in the page's own world, unless the browser is only observed.
    pub main_world: Arc<str>,
}
