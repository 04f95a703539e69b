//! Why an action on an element failed.

use std::collections::HashSet;

use crate::events::{ElementInfo, InspectedElement, Inspection};
use crate::format::Diagnosis;

const MAX_SIMILAR: usize = 5;
/// The least Dice score, in hundredths, of a similar control.
const MIN_SIMILARITY: usize = 35;

pub(crate) fn diagnose(inspection: Inspection) -> Diagnosis {
    let Inspection { target, match_count, gone, elements, controls } = inspection;
    let mut reasons = Vec::new();
    match match_count {
        ..0 => reasons.push("The selector is not CSS, so it could not be checked.".to_owned()),
        0 if gone => {
            reasons.push("The element is gone: it was there earlier, and the page has changed.".to_owned());
        }
        0 => reasons.push("No element matches.".to_owned()),
        1 => {}
        several => reasons.push(format!("{several} elements match, so the target is ambiguous.")),
    }
    reasons.extend(elements.iter().take(1).flat_map(actionability_problems));
    if reasons.is_empty() {
        reasons.push(
            "The element looks usable now, so the cause is in the error itself, or was timing.".to_owned(),
        );
    }
    let similar = similar_controls(&target, &controls);
    Diagnosis { selector: target.selector, match_count, elements, reasons, similar }
}

fn actionability_problems(element: &InspectedElement) -> impl Iterator<Item = String> {
    let fixed = [
        (!element.visible, "The element is hidden."),
        (element.disabled, "The element is disabled."),
        (element.visible && !element.in_viewport, "The element is outside the viewport."),
        (element.pointer_events.as_deref() == Some("none"), "The element has pointer-events: none."),
    ];
    let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, reason)| reason.to_owned());
    fixed.chain(element.covered_by.iter().map(|cover| format!("The element is covered by {cover}.")))
}

fn similar_controls(missing: &ElementInfo, controls: &[ElementInfo]) -> Vec<String> {
    let views =
        |target: &ElementInfo| [&target.selector, &target.text, &target.label].map(|text| bigrams(text));
    let wanted = views(missing);
    let mut scored: Vec<_> = controls
        .iter()
        .filter_map(|control| {
            let offered = views(control);
            let score = wanted.iter().flat_map(|a| offered.iter().map(|b| dice(a, b))).max()?;
            (score >= MIN_SIMILARITY).then_some((score, control))
        })
        .collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let describe = |control: &ElementInfo| match [&control.text, &control.label]
        .into_iter()
        .find(|name| !name.is_empty())
    {
        Some(name) => format!("{} (\"{name}\")", control.selector),
        None => control.selector.clone(),
    };
    scored.into_iter().take(MAX_SIMILAR).map(|(_, control)| describe(control)).collect()
}

fn bigrams(text: &str) -> HashSet<(char, char)> {
    let letters = || text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters().zip(letters().skip(1)).collect()
}

fn dice(a: &HashSet<(char, char)>, b: &HashSet<(char, char)>) -> usize {
    (200 * a.intersection(b).count()).checked_div(a.len() + b.len()).unwrap_or(0)
}
