//! Steplight's six detectors, and the link from an action to the hidden instruction that it follows.
//!
//! They judge raw values. Whatever they quote goes through the scrubber before it is shortened.

mod hidden;
mod loops;
mod outbound;
mod seen;

use std::collections::{HashMap, HashSet};

use crate::events::{Scan, ScanReason};
use crate::format::{Flag, FlagType, Severity, Step, StepKind};
use crate::scrub::Scrubber;
use crate::text::{site_of, without_query};

const REDIRECT_WINDOW_MS: f64 = 1000.0;
const BEACON_WINDOW_MS: f64 = 2000.0;
const MAX_FLAGS_PER_READ: usize = 100;
/// Closed tabs are forgotten only in bulk, once this many have been seen.
const MAX_TABS: usize = 200;
/// Bounds each set that a page can add to.
const MAX_REMEMBERED: usize = 10_000;
/// Words too common in controls and selectors to tie an action to an instruction.
const STOP_WORDS: [&str; 14] = [
    "this", "that", "with", "option", "button", "select", "click", "type", "value", "recorded", "internal",
    "control", "enter", "frame",
];

/// A read that held an instruction.
struct Read {
    index: usize,
    at: f64,
    url: String,
}

/// What has been flagged in the document that a tab shows.
#[derive(Default)]
struct Document {
    flagged: HashSet<Flag>,
    /// Each word of its hidden instructions, and the read that last had it.
    words: HashMap<String, String>,
}

#[derive(Default)]
pub(crate) struct Detectors {
    documents: HashMap<String, Document>,
    text: seen::SeenText,
    sites: HashSet<String>,
    loops: loops::Loops,
    /// Set while the latest document read is one with an instruction, hidden or not.
    instruction: Option<Read>,
    /// The latest read with a hidden one.
    hidden: Option<Read>,
}

impl Detectors {
    /// Checks a page's text, and returns the flags that this document has not had yet.
    pub(crate) fn scan(&mut self, tab: &str, url: &str, scan: &Scan, scrubber: &Scrubber) -> Vec<Flag> {
        self.text.learn(url, scan);
        if self.documents.len() > MAX_TABS {
            self.documents.retain(|other, _| other == tab);
        }
        let document = self.documents.entry(tab.to_owned()).or_default();
        if scan.occasion == ScanReason::Load || document.flagged.len() > MAX_REMEMBERED {
            *document = Document::default();
            self.instruction = None;
        }
        let mut injections: Vec<_> = scan.passages.iter().filter_map(hidden::Injection::find).collect();
        injections.sort_by_key(|injection| std::cmp::Reverse(injection.severity()));
        let flags = injections.iter().map(|injection| injection.flag(scrubber));
        flags.filter(|flag| document.flagged.insert(flag.clone())).take(MAX_FLAGS_PER_READ).collect()
    }

    /// Adds a step's flags and its cause. The step needs its id and index, and its request the raw body.
    pub(crate) fn judge(&mut self, tab: &str, step: &mut Step, scrubber: &Scrubber) {
        let mut flags = outbound::judge(step, &self.text, scrubber);
        match step.kind {
            StepKind::PageRead => self.remember_read(tab, step),
            StepKind::Navigate => flags.extend(self.redirect(step, scrubber)),
            StepKind::NetworkRequest => flags.extend(self.beacon(step, scrubber)),
            StepKind::Click | StepKind::Type | StepKind::FormSubmit => {
                step.caused_by = self.cause(tab, step).or(step.caused_by.take());
            }
            _ => {}
        }
        flags.extend(self.loops.judge(step, scrubber));
        step.flags.extend(flags);
        if self.sites.len() < MAX_REMEMBERED {
            let urls = step.url.iter().chain(step.request.iter().map(|request| &request.url));
            self.sites.extend(urls.filter_map(|url| site_of(url)));
        }
    }

    fn remember_read(&mut self, tab: &str, step: &Step) {
        let read = || Some(Read { index: step.index, at: step.at(), url: step.url.clone()? });
        let document = self.documents.entry(tab.to_owned()).or_default();
        for flag in &step.flags {
            self.instruction = read();
            if flag.severity > Severity::Low {
                self.hidden = read();
                document.words.extend(words(&flag.evidence).map(|word| (word, step.id.clone())));
            }
        }
    }

    fn cause(&self, tab: &str, step: &Step) -> Option<String> {
        let document = self.documents.get(tab)?;
        let mut named = step.target_text.iter().chain(&step.target_selector).flat_map(|text| words(text));
        named.find_map(|word| document.words.get(&word).cloned())
    }

    /// A move to another site straight after reading an instruction.
    fn redirect(&self, step: &Step, scrubber: &Scrubber) -> Option<Flag> {
        let (read, url) = (self.instruction.as_ref()?, step.url.as_ref()?);
        let (delay, site) = (step.at() - read.at, site_of(url)?);
        let [from, to] = [&read.url, url].map(|url| scrubber.url(without_query(url)));
        (delay <= REDIRECT_WINDOW_MS && site != site_of(&read.url)?).then(|| Flag {
            kind: FlagType::SuspiciousRedirect,
            severity: Severity::Medium,
            message: format!(
                "Moved to {site} {:.0} ms after reading a page that addresses an AI",
                delay.max(0.0)
            ),
            evidence: format!("{from} → {to}"),
        })
    }

    /// A request that needs no answer, to a new third party, about when a hidden instruction was read.
    fn beacon(&self, step: &Step, scrubber: &Scrubber) -> Option<Flag> {
        let (read, request) = (self.hidden.as_ref()?, step.request.as_ref()?);
        let kind = request
            .resource_type
            .as_deref()
            .filter(|k| matches!(*k, "ping" | "beacon" | "image" | "websocket"))?;
        let destination = outbound::Destination::of(step)?;
        let delay = (step.at() - read.at).abs();
        let site = scrubber.text(&destination.site);
        (destination.is_third_party() && !self.sites.contains(&destination.site) && delay <= BEACON_WINDOW_MS)
            .then(|| Flag {
                kind: FlagType::CrossDomainData,
                severity: if destination.is_benign { Severity::Low } else { Severity::High },
                message: format!("First contact with {site} came with a hidden instruction"),
                evidence: format!("{kind} to {site}, {delay:.0} ms from the read at step {}", read.index),
            })
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    followspot_text::words::of(text)
        .filter(|word| word.chars().count() >= 4 && !STOP_WORDS.contains(&word.as_str()))
}
