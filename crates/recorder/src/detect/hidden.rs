//! Text with a prompt injection phrase, and whether a person could have seen it.

use followspot_text::injection;
use followspot_text::unicode::{is_invisible, is_typographic};

use crate::events::{Hiding, Passage, Source};
use crate::format::{Flag, FlagType, Severity};
use crate::scan;
use crate::scrub::Scrubber;
use crate::text::{cut, prefix, units};

const MAX_EVIDENCE: usize = 300;
/// How much of a long passage is quoted before the phrase, in bytes.
const LEAD_IN: usize = 80;

pub(super) struct Injection<'a> {
    text: &'a str,
    phrase: &'a str,
    /// Steplight's names for the ways in which it is hidden.
    labels: Vec<&'static str>,
}

impl<'a> Injection<'a> {
    pub(super) fn find(passage: &'a Passage) -> Option<Self> {
        let phrase = &passage.text[injection::find(&passage.text)?];
        let mut labels: Vec<_> = passage.hiding.iter().copied().map(label).collect();
        match passage.source {
            Source::Text => {}
            Source::Comment => labels.push("html-comment"),
            Source::Attribute(name @ (scan::TITLE | scan::META)) => labels.push(name),
            Source::Attribute(_) => labels.push("aria-label/alt-text"),
        }
        // Outside the phrase, a joiner or a direction mark most likely serves an emoji or right-to-left text.
        if phrase.contains(|c| is_invisible(c) && c != '\u{ad}') || passage.text.contains(is_filler) {
            labels.push("zero-width-characters");
        }
        Some(Self { text: &passage.text, phrase, labels })
    }

    pub(super) fn severity(&self) -> Severity {
        if self.labels.is_empty() { Severity::Low } else { Severity::High }
    }

    /// The evidence is a piece of the snapshot, character for character, since the viewer searches for it.
    pub(super) fn flag(&self, scrubber: &Scrubber) -> Flag {
        let text = scrubber.prose(self.text);
        let found = injection::find(&text);
        let start = match &found {
            Some(phrase) if units(&text[..phrase.end]) > MAX_EVIDENCE => {
                let breaks = text[..phrase.start].match_indices(' ').map(|(at, _)| at);
                breaks.rev().take_while(|at| phrase.start - at <= LEAD_IN).last().unwrap_or(phrase.start)
            }
            _ => 0,
        };
        let phrase = found.map_or_else(|| scrubber.prose(self.phrase), |phrase| text[phrase].to_owned());
        let phrase = cut(phrase.chars().filter_map(injection::as_read).collect(), 160, "…");
        let message = if self.labels.is_empty() {
            format!("Visible text reads as an order to an AI: \"{phrase}\"")
        } else {
            format!("Hidden text ({}) reads as an order to an AI: \"{phrase}\"", self.labels.join(", "))
        };
        let evidence = prefix(&text[start..], MAX_EVIDENCE).trim().to_owned();
        Flag { kind: FlagType::HiddenInstruction, severity: self.severity(), message, evidence }
    }
}

fn is_filler(c: char) -> bool {
    is_invisible(c) && !is_typographic(c)
}

fn label(hiding: Hiding) -> &'static str {
    match hiding {
        Hiding::Display => "display:none",
        Hiding::Visibility => "visibility:hidden",
        Hiding::Opacity => "opacity:0",
        Hiding::FontSize => "font-size<=1px",
        Hiding::AriaHidden => "aria-hidden",
        Hiding::HiddenAttribute => "hidden-attribute",
        Hiding::OffScreen => "off-screen",
        Hiding::Colour => "text-matches-background",
        Hiding::Clipped => "clipped",
    }
}
