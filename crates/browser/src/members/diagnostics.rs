//! `read_diagnostics`.

use followspot_page::model_text::{escape, note};
use followspot_redact::Literals;
use followspot_text::unicode;
use serde_json::json;
use url::Url;

use super::Output;
use crate::call::Call;
use crate::diagnostics::{Line, Source, mask};
use crate::error::{Error, Result};

const MAX_LINE_CHARS: usize = 300;

fn present(line: &Line, private: &Literals) -> String {
    let text = match line {
        Line::Console { level, text } => format!("[{level}] {text}"),
        Line::Flood(count) => {
            return escape(&note(format!("{count} lines came too fast here, and were left out.")));
        }
        Line::Request { method, url, kind, status, .. } => {
            format!("{method} {} {url} ({kind})", if status.is_empty() { "pending" } else { status })
        }
    };
    let text = private.redact(&unicode::visible(&private.redact(&text)).0).into_owned();
    escape(&unicode::shorten(&mask(&text), MAX_LINE_CHARS))
}

pub(super) async fn read(
    call: &Call<'_>,
    name: Option<&str>,
    source: Source,
    limit: usize,
) -> Result<Output> {
    // The lines say most when the tab shows an error or has crashed, and it then has no fields.
    let tab = call.tracker.state().resolve(name)?;
    let private = match call.tab(name) {
        Ok(_) => call.private_values(tab).await?,
        Err(_) => Vec::new(),
    };
    let private = call.redacting(&private);
    let mut lines = call.driver.diagnostics.lines(tab, source);
    lines.retain(|line| match line {
        Line::Request { url, .. } => {
            Url::parse(url).is_ok_and(|url| call.driver.context.policy().check_url(&url).is_ok())
        }
        Line::Console { .. } | Line::Flood(_) => true,
    });
    let older = lines.len().saturating_sub(limit);
    let mut shown: Vec<_> = lines[older..].iter().map(|line| present(line, &private)).collect();
    if call.tracker.settings.logging.is_some_and(|logging| logging.redact.is_some()) {
        let edited = call.tracker.hooks.ask("redactLines", shown).await;
        shown = edited.ok_or_else(|| Error::Script("logging.redact gave no usable answer".into()))?;
    }
    let text = if shown.is_empty() { "Nothing has been recorded.".to_owned() } else { shown.join("\n") };
    let omitted: &[&str] = if older > 0 { &["report_limit"] } else { &[] };
    Ok(Output::Json(json!({ "version": 1, "text": text, "elements": [], "omitted": omitted })))
}
