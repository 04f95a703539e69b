//! Adds the recorder's script to every document, and removes it again.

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
use followspot_text::vocabulary::boilerplate_pattern;

use crate::functions;

pub struct RecorderScript {
    /// The name of the function by which the page script reports.
    pub binding: String,
    bundle: String,
    /// By session.
    scripts: HashMap<String, Pending<AddedScript>>,
}

pub fn scan_options(manager: &TabManager) -> WalkOptions {
    let (masks, class_pattern) = (manager.settings.masks().to_vec(), Some(boilerplate_pattern()));
    WalkOptions {
        unrendered: true,
        metadata: true,
        flatten_inlines: true,
        masks,
        class_pattern,
        ..WalkOptions::default()
    }
}

impl RecorderScript {
    pub fn new(bundle: String) -> Self {
        Self {
            binding: format!("followspotReport{:08x}", getrandom::u32().unwrap_or_default()),
            bundle,
            scripts: HashMap::new(),
        }
    }

    pub fn start_call(&self, manager: &TabManager) -> PageCall<()> {
        functions::start_recording(&self.binding, &scan_options(manager))
    }

    pub fn add(&mut self, manager: &TabManager, session: &Session) {
        let world_name = Some(manager.world_name.clone());
        session.post(AddBindingParams {
            name: self.binding.clone(),
            execution_context_name: world_name.clone(),
        });
        let script = AddScript::new(format!("{};{}", self.bundle, self.start_call(manager).expression()));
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
            context.post(functions::stop_recording(&self.binding));
        }
    }
}
