//! One run as it is recorded: which events become steps, in what order, and how they reach the folder.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;
use ts_rs::TS;

use crate::analysis_input::Input;
use crate::detect::Detectors;
use crate::events::{ActionKind, Activity, Event, Failure, Location, Scan, ScanReason, Submission, now};
use crate::folder::{ANALYSIS_INPUT, Folder, STEPS};
use crate::format::{CaptureLevel, MetaValue, RunHeader, RunStatus, Step, StepKind};
use crate::rate_limit::RateLimit;
use crate::scrub::Scrubber;
use crate::text::{random_hex, site_of};
use crate::trace::{Decisions, Turn};
use crate::{Error, otlp, raw_steps, snapshot};

/// What a run tells whoever started it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts")]
pub enum Notice {
    /// A step, redacted as it is stored.
    Step(Box<Step>),
    Warning(String),
    /// Why the stored run will be incomplete.
    Stopped(String),
}

/// A re-read that raised no flag. It waits until the model looks or acts, and a newer one replaces it, so that
/// the number of reads does not depend on when a changing page happened to be scanned.
struct PendingRead {
    tab: String,
    step: Step,
    scan: Scan,
    digest: u64,
}

pub(crate) struct Run {
    /// Raw: it is scrubbed each time that it is written, since secrets become known as the run goes.
    header: RunHeader,
    /// `None` once the disk has failed. Detection goes on, for the listener.
    folder: Option<Folder>,
    scrubber: Scrubber,
    listener: Box<dyn Fn(Notice) + Send>,
    detectors: Detectors,
    decisions: Decisions,
    rate_limit: RateLimit,
    count: usize,
    dropped: usize,
    pending: Vec<PendingRead>,
    /// The digest of each tab's last stored read.
    digests: HashMap<String, u64>,
    /// The agent is on a page that policy keeps out of the run, so what it writes may be about that page.
    off_record: bool,
    disconnected: bool,
}

impl Run {
    pub(crate) fn new(
        header: RunHeader,
        folder: Option<Folder>,
        scrubber: Scrubber,
        listener: Box<dyn Fn(Notice) + Send>,
    ) -> Self {
        Self {
            header,
            folder,
            scrubber,
            listener,
            detectors: Detectors::default(),
            decisions: Decisions::default(),
            rate_limit: RateLimit::default(),
            count: 0,
            dropped: 0,
            pending: Vec::new(),
            digests: HashMap::new(),
            off_record: false,
            disconnected: false,
        }
    }

    pub(crate) fn event(&mut self, Event { at, call, location, activity }: Event) {
        self.learn_secrets(&activity);
        if matches!(activity, Activity::Disconnected) {
            return self.disconnect(at);
        }
        let sites = &self.scrubber.sites;
        if matches!(activity, Activity::Navigated | Activity::Looked | Activity::Acted) {
            self.off_record = !sites.permits(&location.url);
        }
        let is_permitted = location.frames.iter().chain([&location.url]).all(|url| sites.permits(url));
        if matches!(activity, Activity::Scanned(_) | Activity::Requested(_) | Activity::Acted) {
            if !is_permitted {
                return;
            }
        } else {
            self.flush_reads();
        }
        let mut step = match activity {
            _ if !is_permitted => return,
            Activity::Looked
            | Activity::Acted
            | Activity::Secrets(_)
            | Activity::Untyped(_)
            | Activity::Disconnected => return,
            Activity::Scanned(scan) => return self.scanned(at, location, scan),
            Activity::Navigated => {
                self.scrubber.learn_path(&location.url);
                Step::new(StepKind::Navigate, at)
            }
            Activity::Clicked(target) => raw_steps::click(at, target),
            Activity::Typed(typing) => raw_steps::typing(at, typing.target),
            Activity::Submitted(submission) => raw_steps::submission(at, submission),
            // Only another site's images can be tracking pixels.
            Activity::Requested(image)
                if image.resource_type == "image" && site_of(&image.url) == site_of(&location.url) =>
            {
                return;
            }
            Activity::Requested(request) => raw_steps::request(at, request),
            Activity::Downloaded { url, name } => raw_steps::download(at, url, name),
            Activity::Failed(failure) => raw_steps::failure(at, failure),
        };
        step.url = step.url.or(Some(location.url)).filter(|url| !url.is_empty());
        let sites = &self.scrubber.sites;
        if step.url.iter().all(|url| sites.permits(url)) && !step.request.iter().any(|r| sites.denies(&r.url))
        {
            self.add(&location.tab, step, None, call.as_deref());
        }
    }

    fn disconnect(&mut self, at: u64) {
        const MESSAGE: &str = "The connection to the browser was lost, so the run is incomplete.";
        self.flush_reads();
        self.disconnected = true;
        let failure = Failure { attempt: ActionKind::Other, message: MESSAGE.to_owned(), inspection: None };
        self.add("", raw_steps::failure(at, failure), None, None);
        (self.listener)(Notice::Stopped(format!("run {}: {MESSAGE}", self.header.id)));
    }

    pub(crate) fn note(&mut self, at: u64, text: &str) {
        self.add("", raw_steps::note(at, self.scrubber.prose(text)), None, None);
    }

    pub(crate) fn turn(&mut self, at: u64, turn: &Turn) {
        if turn.is_final {
            self.flush_reads();
        }
        let notes = turn.notes(&mut self.scrubber, self.off_record);
        let ids: Vec<_> = notes
            .into_iter()
            .filter_map(|note| self.add("", raw_steps::note(at, note), None, None))
            .collect();
        self.decisions.turn(turn, ids.first().map_or("", String::as_str));
        // Each correction rewrites the whole file, so a long run gathers several.
        if self.decisions.corrections.len() * 16 >= self.count {
            self.rewrite(false);
        }
    }

    /// Counts events that were refused, and says so in the run the first time.
    pub(crate) fn drop_events(&mut self, count: usize) {
        let is_first = self.dropped == 0 && count > 0;
        self.dropped += count;
        if is_first {
            let text = "A page raises more events than can be recorded, so some of its own are left out. \
                        The count is in the run's droppedEvents.";
            self.add("", raw_steps::note(now(), text.to_owned()), None, None);
        }
    }

    /// Ends the run. With `export`, returns what was stored as OTLP spans.
    pub(crate) fn end(&mut self, status: RunStatus, export: bool) -> Option<String> {
        self.flush_reads();
        if !self.decisions.corrections.is_empty() {
            self.rewrite(false);
        }
        if self.dropped > 0 {
            self.header.meta.insert("droppedEvents".to_owned(), MetaValue::Text(self.dropped.to_string()));
        }
        let status = if self.disconnected { RunStatus::Failed } else { status };
        (self.header.status, self.header.ended_at) = (status, Some(now().into()));
        let header = self.scrubber.header(self.header.clone());
        let mut spans = None;
        self.store(|folder, _| {
            folder.write_header(&header)?;
            spans =
                export.then(|| folder.read_steps()).transpose()?.map(|steps| otlp::traces(&header, &steps));
            Ok(())
        });
        self.folder = None;
        spans
    }

    pub(crate) fn warn(&self, message: String) {
        (self.listener)(Notice::Warning(message));
    }

    /// Also on pages that policy excludes, since a secret typed there may be echoed anywhere.
    fn learn_secrets(&mut self, activity: &Activity) {
        let learned = match activity {
            Activity::Typed(typing) => self.scrubber.learn_typing(&typing.values, typing.private),
            Activity::Untyped(text) => self.scrubber.learn_untyped(text),
            Activity::Secrets(values) => {
                values.iter().filter(|value| self.scrubber.learn_secret(value)).count() > 0
            }
            Activity::Scanned(Scan { private_values, .. })
            | Activity::Submitted(Submission { private_values, .. }) => {
                self.scrubber.learn_prefilled(private_values);
                false
            }
            _ => false,
        };
        // The task, a note or an earlier page may have held it before it was known to be a secret.
        if learned {
            self.rewrite(true);
        }
    }

    fn scanned(&mut self, at: u64, Location { tab, url, .. }: Location, mut scan: Scan) {
        let sites = &self.scrubber.sites;
        if !sites.is_open() {
            let permitted: Vec<_> =
                scan.frames.iter().map(|chain| chain.iter().all(|url| sites.permits(url))).collect();
            scan.passages.retain(|passage| permitted.get(passage.frame) == Some(&true));
        }
        for passage in scan.passages.iter_mut().filter(|passage| passage.editable) {
            passage.text = self.scrubber.editable(&passage.text, scan.edited);
        }
        let mut hasher = DefaultHasher::new();
        scan.passages.iter().for_each(|passage| passage.text.hash(&mut hasher));
        let digest = hasher.finish();
        if let Some(index) = self.pending.iter().position(|read| read.tab == tab) {
            let replaced = self.pending.remove(index);
            if scan.occasion == ScanReason::Change {
                scan.occasion = replaced.scan.occasion;
            }
        }
        let flags = self.detectors.scan(&tab, &url, &scan, &self.scrubber);
        let is_due = scan.occasion == ScanReason::Load || !flags.is_empty();
        if is_due || self.digests.get(&tab) != Some(&digest) {
            let step = Step { url: Some(url), flags, ..raw_steps::read(at, &scan) };
            let read = PendingRead { tab, step, scan, digest };
            if is_due { self.add_read(read) } else { self.pending.push(read) }
        }
    }

    fn flush_reads(&mut self) {
        for read in std::mem::take(&mut self.pending) {
            self.add_read(read);
        }
    }

    fn add_read(&mut self, PendingRead { tab, step, scan, digest }: PendingRead) {
        self.add(&tab, step, Some(&scan), None);
        self.digests.insert(tab, digest);
    }

    /// Judges, scrubs and stores a step. Returns its id, unless it is over the rate limit.
    fn add(&mut self, tab: &str, mut step: Step, scan: Option<&Scan>, call: Option<&str>) -> Option<String> {
        step.id = format!("s{:04}-{}", self.count, random_hex::<2>());
        (step.run_id, step.index) = (self.header.id.clone(), self.count);
        self.detectors.judge(tab, &mut step, &self.scrubber);
        if !self.rate_limit.admits(&step, call) {
            self.drop_events(1);
            return None;
        }
        if !matches!(step.kind, StepKind::AgentNote | StepKind::PageRead | StepKind::Error) {
            step.decided_by = self.decisions.link(step.index, call);
        }
        let mut input = None;
        if self.header.awaits_analysis() {
            (step.flags, step.caused_by) = (Vec::new(), None);
            input = Input::of(&step, scan).map(|input| self.scrubber.analysis_input(input));
        }
        let scan = scan.filter(|_| self.scrubber.level > CaptureLevel::Minimal);
        step.snapshot_ref = scan.map(|_| format!("snapshots/{}.txt", step.id));
        let step = self.scrubber.step(step);
        // What a step refers to is written before it.
        self.store(|folder, scrubber| {
            if let Some((file, scan)) = step.snapshot_ref.as_ref().zip(scan) {
                folder.write_snapshot(file, scrubber.snapshot(&snapshot::text_of(&scan.passages)))?;
            }
            input.map_or(Ok(()), |input| folder.append(ANALYSIS_INPUT, &input))?;
            folder.append(STEPS, &step)
        });
        self.count += 1;
        let id = step.id.clone();
        (self.listener)(Notice::Step(Box::new(step.into_inner())));
        Some(id)
    }

    /// Stores the steps again with their links corrected and, if `everything`, all else that holds text.
    fn rewrite(&mut self, everything: bool) {
        let mut corrections = std::mem::take(&mut self.decisions.corrections);
        let header = everything.then(|| self.scrubber.header(self.header.clone()));
        self.store(|folder, scrubber| {
            let mut steps = Vec::new();
            for mut step in folder.read_steps()? {
                step.decided_by = corrections.remove(&step.index).or(step.decided_by);
                if let Some(file) = step.snapshot_ref.as_ref().filter(|_| everything)
                    && let Some(text) = folder.read_snapshot(file)?
                    && scrubber.mark_secrets(&text) != text
                {
                    folder.write_snapshot(file, scrubber.snapshot(&text))?;
                }
                steps.push(scrubber.stored_step(step));
            }
            folder.write_lines(STEPS, &steps)?;
            let Some(header) = header else { return Ok(()) };
            let inputs = folder.read_lines(ANALYSIS_INPUT)?.into_iter();
            let inputs: Vec<_> = inputs.map(|input| scrubber.analysis_input(input)).collect();
            if !inputs.is_empty() {
                folder.write_lines(ANALYSIS_INPUT, &inputs)?;
            }
            folder.write_header(&header)
        });
    }

    /// After one failure nothing more is written, which leaves the run without a gap.
    fn store(&mut self, write: impl FnOnce(&Folder, &Scrubber) -> Result<(), Error>) {
        if let Some(Err(error)) = self.folder.as_ref().map(|folder| write(folder, &self.scrubber)) {
            self.folder = None;
            (self.listener)(Notice::Stopped(format!("run {} is no longer stored: {error}", self.header.id)));
        }
    }
}
