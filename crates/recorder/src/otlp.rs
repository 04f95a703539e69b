//! A stored run as OpenTelemetry spans, under Steplight's names, in the JSON encoding of OTLP/HTTP.

use serde_json::{Number, Value, json};

use crate::format::{RunHeader, RunStatus, Step, StepKind, name_of};
use crate::text::random_hex;

const INTERNAL_SPAN: u8 = 1;
const STATUS_ERROR: u8 = 2;

/// The body of one `POST /v1/traces`.
pub(crate) fn traces(header: &RunHeader, steps: &[Step]) -> String {
    let (trace, root) = (random_hex::<16>(), random_hex::<8>());
    let started = millis(Some(&header.started_at));
    let run = json!({
        "traceId": trace,
        "spanId": root,
        "name": "steplight.run",
        "kind": INTERNAL_SPAN,
        "startTimeUnixNano": nanos(started),
        "endTimeUnixNano": nanos(millis(header.ended_at.as_ref()).max(started)),
        "attributes": attributes([
            ("gen_ai.operation.name", json!("invoke_agent")),
            ("steplight.task", json!(header.task)),
            ("steplight.run_id", json!(header.id)),
            ("steplight.status", json!(header.status)),
        ]),
        "status": status(header.status == RunStatus::Failed),
    });
    let spans: Vec<_> = [run].into_iter().chain(steps.iter().map(|step| span(step, &trace, &root))).collect();
    let resource = json!({ "attributes": attributes([("service.name", json!("steplight"))]) });
    let scope = json!({ "scope": { "name": "steplight" }, "spans": spans });
    json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [scope] }] }).to_string()
}

fn span(step: &Step, trace: &str, parent: &str) -> Value {
    let start = millis(Some(&step.timestamp));
    let events = step.flags.iter().map(|flag| {
        json!({
            "timeUnixNano": nanos(start),
            "name": "steplight.flag",
            "attributes": attributes([
                ("steplight.flag.type", json!(flag.kind)),
                ("steplight.flag.severity", json!(flag.severity)),
                ("steplight.flag.message", json!(flag.message)),
            ]),
        })
    });
    json!({
        "traceId": trace,
        "spanId": random_hex::<8>(),
        "parentSpanId": parent,
        "name": format!("steplight.step.{}", name_of(step.kind)),
        "kind": INTERNAL_SPAN,
        "startTimeUnixNano": nanos(start),
        "endTimeUnixNano": nanos(start + millis(step.duration_ms.as_ref())),
        "attributes": attributes([
            ("steplight.step.index", json!(step.index)),
            ("steplight.step.id", json!(step.id)),
            ("steplight.flag.count", json!(step.flags.len())),
            ("url.full", json!(step.url)),
            ("http.request.method", json!(step.request.as_ref().map(|request| &request.method))),
            ("steplight.flag.max_severity", json!(step.flags.iter().map(|flag| flag.severity).max())),
            ("steplight.step.target_text", json!(step.target_text)),
            ("steplight.step.caused_by", json!(step.caused_by)),
            ("steplight.step.estimated_tokens", json!(step.tokens.as_ref().map(|tokens| tokens.total))),
        ]),
        "events": events.collect::<Value>(),
        "status": status(step.kind == StepKind::Error),
    })
}

/// Those that have a value. OTLP's JSON spells 64-bit integers as strings.
fn attributes<const N: usize>(entries: [(&str, Value); N]) -> Value {
    let typed = entries.into_iter().filter_map(|(key, value)| match value {
        Value::String(text) => Some(json!({ "key": key, "value": { "stringValue": text } })),
        Value::Number(number) => Some(json!({ "key": key, "value": { "intValue": number.to_string() } })),
        _ => None,
    });
    typed.collect()
}

fn status(failed: bool) -> Value {
    if failed { json!({ "code": STATUS_ERROR }) } else { json!({}) }
}

fn millis(number: Option<&Number>) -> u64 {
    number.and_then(Number::as_u64).unwrap_or(0)
}

fn nanos(millis: u64) -> String {
    (u128::from(millis) * 1_000_000).to_string()
}
