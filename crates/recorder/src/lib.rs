//! Steplight runs: steps, detectors and the store.
//!
//! A [`Recorder`] consumes [`events`] on a thread of its own, so that neither detection nor
//! the disk is on the agent's path. Each event becomes a step that still holds raw values. The detectors
//! judge that step; the scrubber then shapes it to the capture level and redacts it; and the run's folder,
//! which accepts only what the scrubber has made, stores it.
//!
//! [`read_run`] and [`analyze`] work on stored runs, whichever SDK wrote them. Nothing here knows a browser or
//! opens a connection.

mod analysis_input;
mod analyze;
mod crypto;
mod detect;
mod diagnosis;
mod error;
pub mod events;
mod folder;
mod format;
mod options;
mod otlp;
mod patterns;
mod policy;
mod rate_limit;
mod raw_steps;
mod recorder;
mod run;
pub mod scan;
mod scrub;
mod snapshot;
mod store;
mod text;
mod trace;

pub use analyze::{Analysis, analyze};
pub use error::Error;
pub use format::{CaptureLevel, Flag, FlagType, RunHeader, RunStatus, Severity, Step, StepKind};
pub use options::{AnalyzeOptions, Environment, ReadOptions, RecordOptions};
pub use policy::{PolicyReport, policy_in_force};
pub use recorder::Recorder;
pub use run::Notice;
pub use store::{StoredRun, read_run, read_snapshot};
pub use trace::Turn;
