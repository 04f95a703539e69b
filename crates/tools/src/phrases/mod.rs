//! Every sentence that a model gets from a command.
//!
//! The words are fixed, and say what happened and what to try next. Page text comes in only through
//! the values that are being worded.

mod errors;
mod notices;
mod outcomes;

use followspot_browser::state::Notice;
use followspot_page::model_text::{escape, note};

use crate::outcome::{Changes, ElementProblem, Error, Outcome};

#[derive(Debug, Clone, Copy, Default)]
pub struct Phrases {
    /// What the front end puts before a command's name to name its tool.
    pub tool_prefix: &'static str,
}

impl Phrases {
    pub fn outcome(self, outcome: &Outcome) -> String {
        escape(
            &[vec![outcomes::outcome(outcome, self.tool_prefix)], self.notices(&outcome.notices)]
                .concat()
                .join("\n"),
        )
    }

    pub fn error(self, error: &Error) -> String {
        escape(&errors::error(error, self.tool_prefix))
    }

    /// An element's problem alone, without its name or any details.
    pub(crate) fn problem(self, problem: &ElementProblem) -> String {
        escape(&errors::problem(problem, self.tool_prefix))
    }

    /// As model text, not yet escaped.
    pub(crate) fn changes(self, changes: &Changes) -> String {
        outcomes::changes(changes, self.tool_prefix)
    }

    pub(crate) fn notices(self, notices: &[(Notice, u32)]) -> Vec<String> {
        notices::notices(notices, self.tool_prefix)
    }

    /// The notes on a document that a read carries.
    pub(crate) fn document_notes(self, status: Option<u16>, is_pdf: bool) -> impl Iterator<Item = String> {
        let p = self.tool_prefix;
        let failed = status
            .filter(|status| *status >= 400)
            .map(|status| format!("The server answered HTTP {status}."));
        let pdf = is_pdf.then(|| {
            format!(
                "This is a PDF, whose text no read gives. Use {p}screenshot to see it, or {p}download_file."
            )
        });
        failed.into_iter().chain(pdf).map(note)
    }
}

pub const NO_DIAGNOSTICS: &str = "Nothing has been recorded.";

pub fn dropped_lines(count: u64) -> String {
    escape(&note(format!("{count} lines came too fast here, and were left out.")))
}
