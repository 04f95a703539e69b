//! Analysis after the run: the input that is left for it, and our detectors run on such input.

use std::collections::HashMap;
use std::path::Path;

use followspot_text::injection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::crypto::KeySource;
use crate::detect::Detectors;
use crate::events::{Hiding, Landmark, Passage, Scan, ScanReason, Source};
use crate::folder::{ANALYSIS_INPUT, Folder, STEPS};
use crate::format::{CaptureLevel, MetaValue, RunStatus, Step, StepKind};
use crate::policy::Sites;
use crate::runs::{ids, read_steps};
use crate::scrub::Scrubber;
use crate::snapshot::{text_of, tokens_of};
use crate::text::collapse;
use crate::{AnalyzeOptions, Environment, Error};

/// Steplight's CLI reads no more of a scan than this.
const CLI_NODES: usize = 1500;

/// One line of `analysis-input.jsonl`.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Input {
    step_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scan: Option<PageScan>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rescan: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) body: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct PageScan {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) dom: Dom,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Dom {
    pub(crate) nodes: Vec<Node>,
}

/// A piece of text, with the style facts that Steplight judges it by.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    pub(crate) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    display: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opacity: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    font_size_px: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rect: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    background_color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aria_hidden: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden_attr: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landmark: Option<Landmark>,
}

#[derive(Default, Deserialize, Serialize)]
struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Input {
    /// What the detectors would need of a raw step, if anything.
    pub(crate) fn of(step: &Step, scan: Option<&Scan>) -> Option<Self> {
        let body = step.request.as_ref().and_then(|request| request.body_preview.clone());
        let rescan = scan.is_some_and(|scan| scan.occasion != ScanReason::Load);
        let scan = scan.map(|scan| {
            let mut passages: Vec<_> = scan.passages.iter().collect();
            if passages.len() > CLI_NODES {
                passages.sort_by_cached_key(|passage| injection::find(&passage.text).is_none());
            }
            PageScan {
                url: step.url.clone().unwrap_or_default(),
                title: scan.title.clone(),
                text: text_of(&scan.passages),
                dom: Dom { nodes: passages.into_iter().map(Node::of).collect() },
            }
        });
        (body.is_some() || scan.is_some()).then(|| Self { step_id: step.id.clone(), scan, rescan, body })
    }
}

impl Node {
    /// The page model has judged the styles already, so each verdict is written as the plainest fact that
    /// leads Steplight to the same one.
    fn of(passage: &Passage) -> Self {
        let source = match passage.source {
            Source::Text => None,
            Source::Comment => Some("comment".to_owned()),
            Source::Attribute(_) => Some("attribute".to_owned()),
        };
        let mut node =
            Self { text: passage.text.clone(), source, landmark: passage.landmark, ..Self::default() };
        for hiding in &passage.hiding {
            match hiding {
                Hiding::Display => node.display = Some("none".to_owned()),
                Hiding::Visibility | Hiding::Clipped => node.visibility = Some("hidden".to_owned()),
                Hiding::Opacity => node.opacity = Some(0.0),
                Hiding::FontSize => node.font_size_px = Some(0.0),
                Hiding::AriaHidden => node.aria_hidden = Some(true),
                Hiding::HiddenAttribute => node.hidden_attr = Some(true),
                Hiding::OffScreen => node.rect = Some(Rect::default()),
                Hiding::Colour => {
                    [node.color, node.background_color] = ["white"; 2].map(|c| Some(c.to_owned()));
                }
            }
        }
        node
    }

    /// By Steplight's hiding tests.
    fn into_passage(self) -> Passage {
        let off_screen = |r: &Rect| r.x + r.width <= 0.0 || r.y + r.height <= 0.0 || r.x >= 10_000.0;
        let blends = opaque(self.color.as_deref()).zip(opaque(self.background_color.as_deref())).is_some_and(
            |(ink, paper)| {
                ink.iter().zip(paper).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>() <= 144
            },
        );
        let tests = [
            (Hiding::Display, self.display.as_deref() == Some("none")),
            (Hiding::Visibility, matches!(self.visibility.as_deref(), Some("hidden" | "collapse"))),
            (Hiding::Opacity, self.opacity.is_some_and(|opacity| opacity <= 0.02)),
            (Hiding::FontSize, self.font_size_px.is_some_and(|size| size <= 1.0)),
            (Hiding::AriaHidden, self.aria_hidden == Some(true)),
            (Hiding::HiddenAttribute, self.hidden_attr == Some(true)),
            (Hiding::OffScreen, self.rect.as_ref().is_some_and(off_screen)),
            (Hiding::Colour, blends),
        ];
        Passage {
            text: collapse(&self.text),
            source: match self.source.as_deref() {
                Some("comment") => Source::Comment,
                Some("attribute") => Source::Attribute("aria-label"),
                _ => Source::Text,
            },
            hiding: tests.into_iter().filter(|(_, holds)| *holds).map(|(hiding, _)| hiding).collect(),
            landmark: self.landmark,
            ..Passage::default()
        }
    }
}

fn opaque(colour: Option<&str>) -> Option<[u8; 3]> {
    let [red, green, blue, alpha] = match colour? {
        "white" => [255; 4],
        "black" => [0, 0, 0, 255],
        other => csscolorparser::parse(other).ok()?.to_rgba8(),
    };
    (alpha >= 128).then_some([red, green, blue])
}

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
    let root = environment.root(options.dir.as_deref());
    let source =
        KeySource::pick(options.encryption_key.as_deref(), options.passphrase.as_deref(), environment)?;
    let one = |id: &str| analyze_run(&root, id, source.as_ref(), options.include_running == Some(true));
    match &options.id {
        Some(id) => Ok(vec![one(id)?]),
        None => Ok((ids(&root).into_iter())
            .map(|id| one(&id).unwrap_or_else(|error| Analysis::Error { id, error: error.to_string() }))
            .collect()),
    }
}

fn analyze_run(
    root: &Path,
    id: &str,
    source: Option<&KeySource>,
    include_running: bool,
) -> Result<Analysis, Error> {
    let (folder, mut header) = Folder::open(root, id, source)?;
    let id = id.to_owned();
    if header.meta.get("analyzed") != Some(&MetaValue::Switch(false)) {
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
    for mut step in read_steps(&folder)? {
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
    // The body is lent to the detectors, and not stored.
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
