//! Runs the detectors on stored runs that were left unanalyzed.

use std::collections::HashMap;

use serde::Serialize;
use ts_rs::TS;

use crate::analysis_input::{Input, Node};
use crate::detect::Detectors;
use crate::events::{Scan, ScanReason};
use crate::folder::{ANALYSIS_INPUT, STEPS};
use crate::format::{CaptureLevel, MetaValue, RunStatus, Step, StepKind};
use crate::policy::Sites;
use crate::scrub::Scrubber;
use crate::snapshot::tokens_of;
use crate::store::Store;
use crate::{AnalyzeOptions, Environment, Error};

/// What became of one stored run.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "status", rename_all = "kebab-case")]
#[ts(export, export_to = "recorder.ts")]
pub enum Analysis {
    Analyzed { id: String, flags: usize },
    AlreadyAnalyzed { id: String },
    StillRunning { id: String },
    Error { id: String, error: String },
}

/// Flags the runs that were left unanalyzed. A run named by its id fails the call; otherwise it is reported.
pub fn analyze(options: &AnalyzeOptions, environment: &Environment) -> Result<Vec<Analysis>, Error> {
    let AnalyzeOptions { dir, encryption_key, passphrase, .. } = options;
    let store = Store::new(dir.as_deref(), encryption_key.as_deref(), passphrase.as_deref(), environment)?;
    let one = |id: &str| analyze_run(&store, id, options.include_running == Some(true));
    match &options.id {
        Some(id) => Ok(vec![one(id)?]),
        None => Ok((store.ids().into_iter())
            .map(|id| one(&id).unwrap_or_else(|error| Analysis::Error { id, error: error.to_string() }))
            .collect()),
    }
}

fn analyze_run(store: &Store, id: &str, include_running: bool) -> Result<Analysis, Error> {
    let (folder, mut header) = store.open(id)?;
    let id = id.to_owned();
    if !header.awaits_analysis() {
        return Ok(Analysis::AlreadyAnalyzed { id });
    }
    if header.status == RunStatus::Running && !include_running {
        return Ok(Analysis::StillRunning { id });
    }
    let inputs = folder.read_lines::<Input>(ANALYSIS_INPUT)?.into_iter();
    let mut inputs: HashMap<_, _> = inputs.map(|input| (input.step_id.clone(), input)).collect();
    // The steps have been shaped to their level already.
    let scrubber = Scrubber::new(CaptureLevel::Full, Sites::default(), Vec::new());
    let mut detectors = Detectors::default();
    let mut steps = Vec::new();
    for mut step in folder.read_steps()? {
        let input = inputs.remove(&step.id);
        judge(&mut step, input, &mut detectors, &scrubber);
        steps.push(scrubber.step(step));
    }
    // In this order, a crash leaves a run that the next call analyzes again.
    folder.write_lines(STEPS, &steps)?;
    header.meta.insert("analyzed".to_owned(), MetaValue::Switch(true));
    folder.write_header(&scrubber.header(header))?;
    folder.remove(ANALYSIS_INPUT)?;
    Ok(Analysis::Analyzed { id, flags: steps.iter().map(|step| step.flags.len()).sum() })
}

fn judge(step: &mut Step, input: Option<Input>, detectors: &mut Detectors, scrubber: &Scrubber) {
    step.flags.clear();
    let (page, rescan, body) =
        input.map_or((None, false, None), |input| (input.scan, input.rescan, input.body));
    if let Some(page) = page.filter(|_| step.kind == StepKind::PageRead) {
        let scan = Scan {
            occasion: if rescan { ScanReason::Change } else { ScanReason::Load },
            passages: page.dom.nodes.into_iter().map(Node::into_passage).collect(),
            ..Scan::default()
        };
        step.flags = detectors.scan("", &page.url, &scan, scrubber);
        step.tokens = Some(tokens_of(&scan.passages));
    }
    // The detectors see the body, but it is not stored.
    let stored = step.request.as_mut().and_then(|request| {
        let stored = request.body_preview.clone();
        request.body_preview = stored.clone().or(body);
        stored
    });
    detectors.judge("", step, scrubber);
    if let Some(request) = &mut step.request {
        request.body_preview = stored;
    }
}
