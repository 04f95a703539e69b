//! Turns activity into steps that still hold raw values.

use crate::diagnosis::diagnose;
use crate::events::{ActionKind, ElementInfo, Failure, NetworkRequest, Scan, ScanReason, Submission};
use crate::format::{Step, StepKind, StepRequest};
use crate::scrub::is_strict;
use crate::snapshot::tokens_of;

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

pub(crate) fn note(at: u64, text: String) -> Step {
    Step { target_text: Some(text), ..Step::new(StepKind::AgentNote, at) }
}

pub(crate) fn read(at: u64, scan: &Scan) -> Step {
    let reason = match scan.occasion {
        ScanReason::Load => "",
        ScanReason::Change => " (content changed after load)",
        ScanReason::Route => " (client-side route change)",
    };
    let extent = if scan.partial { " (scanned in part)" } else { "" };
    Step {
        target_text: non_empty(format!("{}{reason}{extent}", scan.title).trim().to_owned()),
        tokens: Some(tokens_of(&scan.passages)),
        ..Step::new(StepKind::PageRead, at)
    }
}

pub(crate) fn click(at: u64, ElementInfo { selector, text, label }: ElementInfo) -> Step {
    // A replay narrows a loose selector by the text, so there it has to be the element's own.
    let target_text = non_empty(text).or_else(|| non_empty(label).filter(|_| is_strict(&selector)));
    Step { target_selector: non_empty(selector), target_text, ..Step::new(StepKind::Click, at) }
}

pub(crate) fn typing(at: u64, ElementInfo { selector, label, .. }: ElementInfo) -> Step {
    let label = non_empty(label).unwrap_or_else(|| "field".to_owned());
    Step {
        target_selector: non_empty(selector),
        target_text: Some(format!("{label} (value not recorded)")),
        ..Step::new(StepKind::Type, at)
    }
}

pub(crate) fn submission(at: u64, Submission { selector, method, action, fields, .. }: Submission) -> Step {
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    // A plus sign would hide the spaces in a phone number or an IBAN from redaction.
    let body_preview = non_empty(body.replace('+', "%20"));
    Step {
        target_selector: non_empty(selector),
        request: Some(StepRequest { method, url: action, body_preview, ..StepRequest::default() }),
        ..Step::new(StepKind::FormSubmit, at)
    }
}

pub(crate) fn request(at: u64, request: NetworkRequest) -> Step {
    Step {
        duration_ms: request.duration_ms.map(Into::into),
        request: Some(StepRequest {
            method: request.method,
            url: request.url,
            body_preview: request.body,
            resource_type: Some(request.resource_type.to_owned()),
            status: request.status,
            body_bytes: request.body_bytes,
            content_type: request.content_type,
            content_length: request.content_length,
            error: request.error,
            source: None,
        }),
        ..Step::new(StepKind::NetworkRequest, at)
    }
}

pub(crate) fn download(at: u64, url: String, name: String) -> Step {
    Step { url: Some(url), target_text: non_empty(name), ..Step::new(StepKind::Download, at) }
}

pub(crate) fn failure(at: u64, Failure { attempt, message, inspection }: Failure) -> Step {
    let target = inspection.as_ref().map(|inspection| inspection.target.clone()).unwrap_or_default();
    let step = match attempt {
        ActionKind::Click => click(at, target),
        ActionKind::Type => typing(at, target),
        ActionKind::Other => Step {
            target_selector: non_empty(target.selector),
            target_text: message.lines().next().map(str::to_owned),
            ..Step::new(StepKind::Error, at)
        },
    };
    Step { error: Some(message), diagnosis: inspection.map(diagnose), ..step }
}
