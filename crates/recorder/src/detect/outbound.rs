//! What a form or a request carries, and to whom: secrets, and text copied from another site.

use std::collections::HashSet;

use followspot_policy::is_within;
use followspot_redact::{Finding, Kind, find, unescape};
use serde_json::Value;
use url::{Position, Url, form_urlencoded};

use super::seen::SeenText;
use crate::format::{Flag, FlagType, Severity, Step, StepKind};
use crate::scrub::Scrubber;
use crate::text::{collapse, length_of, prefix, site_of, without_query};

const MAX_FLAGS: usize = 20;
const MAX_VALUES: usize = 500;
/// Values that forms send whatever the page said.
const COMMON_VALUES: [&str; 7] = ["submit", "true", "false", "null", "undefined", "continue", "search"];
/// Analytics, monitoring, font and CDN hosts, which most pages talk to.
const BENIGN: &str = "google-analytics.com analytics.google.com googletagmanager.com googletagservices.com \
    googleadservices.com googlesyndication.com doubleclick.net googleapis.com gstatic.com cloudflare.com \
    cloudflareinsights.com cloudfront.net akamai.net akamaihd.net akamaized.net fastly.net jsdelivr.net unpkg.com \
    bootstrapcdn.com jquery.com fontawesome.com typekit.net segment.com segment.io sentry.io hotjar.com hotjar.io \
    posthog.com mixpanel.com amplitude.com heapanalytics.com fullstory.com clarity.ms plausible.io nr-data.net \
    newrelic.com datadoghq.com browser-intake-datadoghq.com bugsnag.com vercel-insights.com";

/// Where a step's request goes.
pub(super) struct Destination {
    url: Url,
    pub(super) site: String,
    page_site: Option<String>,
    pub(super) is_benign: bool,
}

impl Destination {
    pub(super) fn of(step: &Step) -> Option<Self> {
        let raw = &step.request.as_ref()?.url;
        let url =
            Url::parse(raw).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))?;
        let is_benign =
            url.domain().is_some_and(|host| BENIGN.split(' ').any(|benign| is_within(host, benign)));
        Some(Self { site: site_of(raw)?, page_site: step.url.as_deref().and_then(site_of), is_benign, url })
    }

    pub(super) fn is_third_party(&self) -> bool {
        self.page_site.as_ref().is_some_and(|page| *page != self.site)
    }
}

pub(super) fn judge(step: &Step, seen: &SeenText, scrubber: &Scrubber) -> Vec<Flag> {
    let (Some(request), Some(to)) = (&step.request, Destination::of(step)) else { return Vec::new() };
    let body = request.body_preview.as_deref().unwrap_or_default();
    let is_background = step.kind == StepKind::NetworkRequest;
    let writes = ["POST", "PUT", "PATCH"].iter().any(|method| request.method.eq_ignore_ascii_case(method));
    let is_benign = is_background && to.is_benign;

    let mut flags = Vec::new();
    let recipient = if is_background { to.site.clone() } else { scrubber.url(without_query(&request.url)) };
    let path = if is_background { &to.url[Position::BeforePath..Position::AfterQuery] } else { "" };
    for (part, text) in [("URL", path), ("body", if is_background || writes { body } else { "" })] {
        for (kind, evidence) in secrets_in(text, scrubber) {
            let is_login = matches!(kind, Kind::Password | Kind::UrlParam);
            if is_login && !to.is_third_party() && step.url.is_some() {
                continue;
            }
            let is_routine = kind == Kind::Email && (is_benign || !to.is_third_party());
            flags.push(Flag {
                kind: FlagType::SensitiveDataOutbound,
                severity: if is_routine { Severity::Low } else { Severity::Critical },
                message: format!(
                    "Sensitive data ({}) was sent to {recipient} in the request's {part}",
                    kind.name()
                ),
                evidence,
            });
        }
    }
    flags.sort_by_key(|flag| std::cmp::Reverse(flag.severity));
    flags.truncate(MAX_FLAGS);

    if to.is_third_party() && (is_background || writes || step.kind == StepKind::FormSubmit) {
        let mut values = values_in(body);
        if is_background {
            values.extend(to.url.query_pairs().map(|(_, value)| value.into_owned()));
        }
        let values = distinctive_lines(&values, is_background);
        let copied = seen.copied(&values, &to.site);
        if !copied.is_empty() {
            let quoted = copied.iter().take(3).map(|value| prefix(&scrubber.prose(value), 40).to_owned());
            flags.push(Flag {
                kind: FlagType::CrossDomainData,
                severity: if is_benign { Severity::Low } else { Severity::High },
                message: format!("Text from another site was sent to {}", to.site),
                evidence: quoted.collect::<Vec<_>>().join(" | "),
            });
        }
    }
    flags
}

/// The kind and the evidence of each distinct secret in `text`.
fn secrets_in(text: &str, scrubber: &Scrubber) -> Vec<(Kind, String)> {
    let text = scrubber.mark_secrets(text);
    let mut distinct = HashSet::new();
    let found = find(&text).into_iter().map(|finding| (finding, false));
    found
        .chain(Finding::markers(&text).map(|marker| (marker, true)))
        .filter(|(finding, _)| !matches!(finding.kind, Kind::Phone | Kind::Custom | Kind::Error))
        .filter_map(|(Finding { range, kind }, is_marker)| {
            let value = unescape(&text[range]);
            // `logo@2x.png` has the shape of an email address.
            let is_image = kind == Kind::Email && ["@2x.", "@3x."].iter().any(|scale| value.contains(scale));
            let mask =
                || if is_marker { "[redacted at source]".to_owned() } else { mask(kind, &value, scrubber) };
            (!is_image && distinct.insert(value.to_string())).then(|| (kind, evidence(kind, &mask())))
        })
        .take(MAX_VALUES)
        .collect()
}

fn evidence(kind: Kind, mask: &str) -> String {
    // After `password:` or `api_key:`, redaction would take the mask for the value. A bracket ends a value.
    let is_named = matches!(kind, Kind::Password | Kind::ApiKey | Kind::PrivateKey) && !mask.starts_with('<');
    let mask = if is_named { format!("<{}>", mask.trim_matches(['[', ']'])) } else { mask.to_owned() };
    format!("{}: {mask}", kind.name())
}

/// Enough to recognise a value by, and too little to use it.
fn mask(kind: Kind, value: &str, scrubber: &Scrubber) -> String {
    match kind {
        _ if scrubber.holds_typing(value) => length_of(value),
        Kind::Email => format!("•••@{}", value.rsplit('@').next().unwrap_or_default()),
        Kind::Card | Kind::Iban => {
            let digits: String = value.chars().filter(char::is_ascii_alphanumeric).collect();
            format!("•••{}", &digits[digits.len().saturating_sub(4)..])
        }
        Kind::ApiKey => format!("{}•••", prefix(value, 3)),
        _ => "•••".to_owned(),
    }
}

/// The strings and numbers of a JSON body, the values of a form's, or else its lines.
fn values_in(body: &str) -> Vec<String> {
    if let Ok(json) = serde_json::from_str::<Value>(body) {
        let (mut values, mut pending) = (Vec::new(), vec![json]);
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => values.push(text),
                Value::Number(number) => values.push(number.to_string()),
                Value::Array(items) => pending.extend(items.into_iter().rev()),
                Value::Object(entries) => pending.extend(entries.into_iter().rev().map(|(_, value)| value)),
                Value::Bool(_) | Value::Null => {}
            }
        }
        values
    } else if body.contains('=') && !body.contains('\n') {
        form_urlencoded::parse(body.as_bytes()).map(|(_, value)| value.into_owned()).collect()
    } else {
        body.lines().map(str::to_owned).collect()
    }
}

/// The distinct lines of `values` that are unlikely to be on a page by chance.
fn distinctive_lines(values: &[String], is_background: bool) -> Vec<String> {
    let mut distinct = HashSet::new();
    let lines = values.iter().flat_map(|value| value.lines()).map(collapse);
    lines
        .filter(|value| {
            let is_url = value.starts_with("http://") || value.starts_with("https://");
            let is_common = COMMON_VALUES.iter().any(|common| value.eq_ignore_ascii_case(common));
            value.chars().count() >= if is_background { 8 } else { 5 }
                && !is_common
                && !(is_background && is_url)
        })
        .filter(|value| distinct.insert(value.clone()))
        .take(MAX_VALUES)
        .collect()
}
