//! `read_diagnostics`.

use followspot_browser::Error as BrowserError;
use followspot_browser::diagnostics::{Line, Source, mask};
use followspot_page::model_text::escape;
use followspot_text::unicode;
use url::Url;

use super::script::{private_values, redactor};
use crate::call::Call;
use crate::outcome::{Data, Output, Result};
use crate::phrases::{NO_DIAGNOSTICS, dropped_lines};

const MAX_LINE_CHARS: usize = 300;

pub async fn read(call: &Call<'_>, source: Source, limit: usize) -> Result<Output> {
    // The lines say most when the tab shows an error or has crashed, and it then has no fields.
    let tab = call.any_tab()?;
    let redact =
        redactor(call, &if call.tab().is_ok() { private_values(call, tab).await? } else { Vec::new() });
    let clean = |text: String| escape(&unicode::shorten(&mask(&redact(&text)), MAX_LINE_CHARS));
    let mut lines = call.driver.diagnostics.lines(tab.id, source);
    let is_allowed =
        |url: &str| Url::parse(url).is_ok_and(|url| tab.manager.context.policy().check_url(&url).is_ok());
    lines.retain(|line| !matches!(line, Line::Request { url, .. } if !is_allowed(url)));
    let older = lines.len().saturating_sub(limit);
    let show = |line: &Line| match line {
        Line::Console { level, text } => clean(format!("[{level}] {text}")),
        Line::Flood(count) => dropped_lines(*count),
        Line::Request { method, url, kind, status, .. } => {
            clean(format!("{method} {} {url} ({kind})", if status.is_empty() { "pending" } else { status }))
        }
    };
    let mut shown: Vec<_> = lines[older..].iter().map(show).collect();
    if tab.manager.settings.logging.is_some_and(|logging| logging.redact.is_some()) {
        let edited = tab.manager.hooks.ask("redactLines", shown).await;
        shown = edited.ok_or_else(|| BrowserError::Script("logging.redact gave no usable answer".into()))?;
    }
    let text = if shown.is_empty() { NO_DIAGNOSTICS.to_owned() } else { shown.join("\n") };
    Ok(Output::Data(Data::Diagnostics { text, truncated: older > 0 }))
}
