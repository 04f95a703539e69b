//! Starts the page script's recording in every document, and stops it again.

use std::collections::HashMap;

use followspot_browser::script::PageCall;
use followspot_browser::tabs::TabManager;
use followspot_cdp::protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams as AddScript,
    AddScriptToEvaluateOnNewDocumentReturns as AddedScript,
    RemoveScriptToEvaluateOnNewDocumentParams as RemoveScript,
};
use followspot_cdp::protocol::runtime::{AddBindingParams, RemoveBindingParams};
use followspot_cdp::{Pending, Session};
use followspot_page::facts::WalkOptions;

use crate::functions;

pub struct RecorderScript {
    /// The name of the function by which the page script reports.
    pub binding: String,
    /// By session.
    scripts: HashMap<String, Pending<AddedScript>>,
}

pub fn scan_options(manager: &TabManager) -> WalkOptions {
    let masks = manager.settings.masks().to_vec();
    WalkOptions { unrendered: true, metadata: true, flatten_inlines: true, masks, ..WalkOptions::default() }
}

impl RecorderScript {
    pub fn new() -> Self {
        Self {
            binding: format!("followspotReport{:08x}", getrandom::u32().unwrap_or_default()),
            scripts: HashMap::new(),
        }
    }

    pub fn start_call(&self, manager: &TabManager) -> PageCall<()> {
        functions::watch(&self.binding, &scan_options(manager))
    }

    pub fn add(&mut self, manager: &TabManager, session: &Session) {
        let world_name = Some(manager.world_name.clone());
        session.post(AddBindingParams {
            name: self.binding.clone(),
            execution_context_name: world_name.clone(),
        });
        let script = AddScript::new(self.start_call(manager).expression());
        let added = session.send(AddScript { world_name, run_immediately: Some(true), ..script });
        self.scripts.insert(session.id().to_owned(), added);
    }

    pub fn forget_detached(&mut self, manager: &TabManager) {
        self.scripts.retain(|session, _| manager.state().tab_of(session).is_some());
    }

    pub fn remove(&mut self, manager: &TabManager) {
        for (session, added) in self.scripts.drain() {
            let session = manager.session(&session);
            session.post(RemoveBindingParams::new(&self.binding));
            tokio::spawn(async move {
                added.await.map(|added| session.post(RemoveScript::new(added.identifier)))
            });
        }
        for context in manager.script_contexts(|_| true) {
            context.post(functions::unwatch(&self.binding));
        }
    }
}
