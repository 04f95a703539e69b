//! The commands that a model calls, and the words that it gets back.
//!
//! A front end parses a call once into a [`Request`] and passes it to [`execute`], which runs it on
//! a [`Driver`]. Each [`Command`] has a function under `commands`. A read is a view of one snapshot.
//! An action checks that its element is actionable, sends real input, and waits for the page to
//! settle (`action`). The result is a typed [`Output`] or [`Error`], and [`Phrases`] alone turns
//! either into sentences, so that another front end need not parse any.

mod action;
mod call;
mod command;
mod commands;
mod driver;
mod execute;
mod log;
mod outcome;
mod phrases;
mod report;

pub use command::{Command, CommandKind, Request};
pub use commands::check_url;
pub use driver::{CallObserver, Driver};
pub use execute::execute;
pub use outcome::{Error, Output, Result};
pub use phrases::Phrases;
pub use report::report;
