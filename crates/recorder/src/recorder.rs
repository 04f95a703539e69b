//! The handle on a run, and the thread that records it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use crate::events::{Event, EventSink, now};
use crate::folder::Folder;
use crate::format::{CaptureLevel, MetaValue, RunHeader, RunStatus, name_of};
use crate::options::AnalysisMode;
use crate::policy::Policy;
use crate::run::{Notice, Run};
use crate::scrub::Scrubber;
use crate::store::Store;
use crate::text::random_hex;
use crate::{Environment, Error, RecordOptions, Turn};

/// The limit on queued events that pages caused.
const MAX_BACKLOG_BYTES: usize = 32 << 20;
/// What an event costs besides its text.
const EVENT_BYTES: usize = 1024;
/// Reservations time out well before this. It keeps a leaked one from blocking the run forever.
const MAX_WAIT: Duration = Duration::from_secs(30);

enum Job {
    Event(Receiver<Event>, usize),
    Do(Box<dyn FnOnce(&mut Run) + Send>),
    Stop,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    refused: AtomicUsize,
}

/// A run that is being recorded. Everything handed to it is dealt with in order, on the run's own thread.
pub struct Recorder {
    id: String,
    dir: PathBuf,
    jobs: Sender<Job>,
    backlog: Arc<Backlog>,
}

impl Recorder {
    /// Blocks while the folder is made. A folder that cannot be made is no error: the listener is told,
    /// and the detectors still run.
    pub fn start(
        options: RecordOptions,
        environment: &Environment,
        listener: impl Fn(Notice) + Send + 'static,
    ) -> Result<Self, Error> {
        let RecordOptions { dir, encryption_key, passphrase, .. } = &options;
        let store =
            Store::new(dir.as_deref(), encryption_key.as_deref(), passphrase.as_deref(), environment)?;
        let policy = Policy::load(environment)?;
        policy.check_encryption(options.encrypt == Some(true), store.key.is_some())?;
        let cap = policy.max_level.unwrap_or(CaptureLevel::Full);
        let level = options.capture_level.unwrap_or_default().min(cap);
        let mut is_deferred = options.analysis == Some(AnalysisMode::Steplight);
        if is_deferred && cap < CaptureLevel::Full {
            is_deferred = false;
            let why = "its input would store more than the policy's maxCaptureLevel allows";
            listener(Notice::Warning(format!("analysis is \"live\", not \"steplight\": {why}")));
        }

        let mut meta = options.meta.unwrap_or_default();
        let text = |text: &str| MetaValue::Text(text.to_owned());
        meta.extend([
            ("sdk".to_owned(), text("followspot")),
            ("sdkVersion".to_owned(), text(env!("CARGO_PKG_VERSION"))),
            ("captureLevel".to_owned(), text(&name_of(level))),
            ("analyzed".to_owned(), MetaValue::Switch(!is_deferred)),
        ]);
        let id = format!("{}-{}", environment.local_time, random_hex::<3>());
        let header = RunHeader {
            format_version: Some(1),
            id: id.clone(),
            task: options.task,
            started_at: now().into(),
            ended_at: None,
            status: RunStatus::Running,
            meta,
        };

        if let Some(days) = policy.retention_days {
            store.expire(days).map_err(|error| {
                Error::Policy(format!("a run past retentionDays cannot be deleted: {error}"))
            })?;
        }
        let scrubber = Scrubber::new(level, policy.sites, policy.patterns);
        let folder = match Folder::create(&store.root, &scrubber.header(header.clone()), store.key.as_ref()) {
            Err(error @ Error::Io { .. }) => {
                listener(Notice::Stopped(format!("the run is not stored: {error}")));
                None
            }
            created => Some(created?),
        };

        let run = Run::new(header, folder, scrubber, Box::new(listener));
        let (jobs, queue) = channel();
        let backlog = Arc::<Backlog>::default();
        let shared = Arc::clone(&backlog);
        let thread = std::thread::Builder::new().name("followspot-recorder".to_owned());
        thread.spawn(move || work(run, &queue, &shared)).map_err(Error::at(&store.root))?;
        Ok(Self { dir: store.root.join(&id), id, jobs, backlog })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The run's own folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn note(&self, text: String) {
        let at = now();
        self.schedule(move |run| run.note(at, &text));
    }

    pub fn turn(&self, turn: Turn) {
        let at = now();
        self.schedule(move |run| run.turn(at, &turn));
    }

    /// Calls `done` once everything handed over so far has been dealt with. After the end it is dropped uncalled.
    pub fn settle(&self, done: impl FnOnce() + Send + 'static) {
        self.schedule(|_| done());
    }

    /// Ends the run. With `export`, `done` gets the stored run as the JSON body of an OTLP request.
    pub fn end(&self, status: RunStatus, export: bool, done: impl FnOnce(Option<String>) + Send + 'static) {
        self.schedule(move |run| done(run.end(status, export)));
        let _ = self.jobs.send(Job::Stop);
    }

    fn schedule(&self, job: impl FnOnce(&mut Run) + Send + 'static) {
        let _ = self.jobs.send(Job::Do(Box::new(job)));
    }
}

impl EventSink for Recorder {
    fn enqueue(&self, receiver: Receiver<Event>, weight: Option<usize>) -> bool {
        let bytes = weight.map_or(0, |weight| weight + EVENT_BYTES);
        if bytes > 0 && self.backlog.bytes.load(Relaxed) > MAX_BACKLOG_BYTES {
            self.backlog.refused.fetch_add(1, Relaxed);
            return false;
        }
        self.backlog.bytes.fetch_add(bytes, Relaxed);
        self.jobs.send(Job::Event(receiver, bytes)).is_ok()
    }
}

fn work(mut run: Run, queue: &Receiver<Job>, backlog: &Backlog) {
    let mut has_panicked = false;
    for job in queue {
        if matches!(job, Job::Stop) {
            return;
        }
        // Nothing is stored before it is scrubbed, so a panic loses one event and leaks nothing.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            run.drop_events(backlog.refused.swap(0, Relaxed));
            match job {
                Job::Event(receiver, bytes) => {
                    let event = receiver.recv_timeout(MAX_WAIT);
                    backlog.bytes.fetch_sub(bytes, Relaxed);
                    if let Ok(event) = event {
                        run.event(event);
                    }
                }
                Job::Do(job) => job(&mut run),
                Job::Stop => {}
            }
        }));
        if outcome.is_err() && !std::mem::replace(&mut has_panicked, true) {
            run.warn("the recorder met a bug of its own and left out a step; please report it".to_owned());
        }
    }
}
