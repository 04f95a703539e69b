//! Keeps each tab's latest console and network lines.
//!
//! Lines are kept as the page wrote them and cleaned when they are read, since a value may turn out
//! to be private only later.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use followspot_cdp::{Event, Session};
use followspot_page::views::display_url;
use followspot_text::unicode;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use crate::state::TabId;
use crate::tabs::{Observer, TabManager};

const RING: usize = 500;
/// Of each tab and source. The rest of a flood is counted, and not decoded.
const MAX_LINES_PER_SECOND: u32 = 2000;
/// Well past what is shown of a line, so that a secret which starts in that part is kept whole and found.
const MAX_KEPT_CHARS: usize = 2000;
const MAX_PREVIEW_CHARS: usize = 100;
const MIN_TOKEN_CHARS: usize = 32;
const LOCAL_FOLDERS: [&str; 8] = ["/home/", "/Users/", "/root/", "/tmp/", "/var/", "/usr/", "/etc/", "/opt/"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Console,
    Network,
}

#[derive(Debug, Clone)]
pub enum Line {
    Console {
        level: String,
        text: String,
    },
    Request {
        id: String,
        method: String,
        url: String,
        kind: String,
        status: String,
    },
    /// So many lines came too fast to be kept.
    Flood(u64),
}

#[derive(Default)]
struct Ring {
    lines: VecDeque<Line>,
    /// When the current second began, and how many lines it has brought.
    second: Option<(Instant, u32)>,
}

impl Ring {
    fn push(&mut self, line: Line) {
        if self.lines.len() == RING {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }

    /// Whether another line may come now. One that may not is counted.
    fn admits(&mut self) -> bool {
        self.second.take_if(|(began, _)| began.elapsed() > Duration::from_secs(1));
        let (_, count) = self.second.get_or_insert_with(|| (Instant::now(), 0));
        if *count < MAX_LINES_PER_SECOND {
            *count += 1;
            return true;
        }
        match self.lines.back_mut() {
            Some(Line::Flood(skipped)) => *skipped += 1,
            _ => self.push(Line::Flood(1)),
        }
        false
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    r#type: String,
    args: Vec<RemoteValue>,
    exception_details: Exception,
    request_id: String,
    request: HttpRequest,
    response: Response,
    redirect_response: Option<Response>,
    error_text: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct HttpRequest {
    method: String,
    url: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Response {
    status: u16,
}

/// The protocol's `ExceptionDetails`.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Exception {
    text: String,
    exception: Option<RemoteValue>,
}

/// The protocol's `RemoteObject`.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct RemoteValue {
    pub value: Option<Value>,
    pub object_id: Option<String>,
    subtype: Option<String>,
    description: Option<String>,
    preview: Option<Preview>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Preview {
    properties: Vec<Property>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Property {
    name: String,
    value: String,
}

impl Exception {
    /// What was thrown; for an error, with its stack on further lines.
    pub fn text(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteValue::text)
    }
}

impl RemoteValue {
    pub fn text(&self) -> String {
        // The browser cuts the middle out of a long string, and half a secret would not be recognised.
        let shown = |property: &Property| {
            if property.value.chars().count() < MAX_PREVIEW_CHARS {
                property.value.clone()
            } else {
                "…".to_owned()
            }
        };
        match (&self.value, &self.preview, self.subtype.as_deref()) {
            (Some(Value::String(text)), ..) => text.clone(),
            (Some(value), ..) => value.to_string(),
            (_, Some(Preview { properties }), Some("array")) => {
                format!("[{}]", properties.iter().map(shown).collect::<Vec<_>>().join(", "))
            }
            (_, Some(Preview { properties }), None) => {
                let pairs =
                    properties.iter().map(|property| format!("{}: {}", property.name, shown(property)));
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
            }
            (.., subtype) => self.description.as_deref().or(subtype).unwrap_or("undefined").to_owned(),
        }
    }
}

fn mask_word(word: &str) -> Cow<'_, str> {
    let is_token = |part: &str| part.len() >= MIN_TOKEN_CHARS && part.contains(|c: char| c.is_ascii_digit());
    let bare = word.trim_start_matches(['(', '"', '\'']);
    let word = match word.find("://") {
        Some(at) => {
            let start = word[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
            Cow::Owned(format!("{}{}", &word[..start], display_url(&word[start..])))
        }
        None if LOCAL_FOLDERS.iter().any(|folder| bare.starts_with(folder))
            || bare.get(1..3) == Some(":\\") =>
        {
            return "(path)".into();
        }
        None => Cow::Borrowed(word),
    };
    let tokens = word
        .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'))
        .filter(|part| is_token(part));
    tokens.fold(word.to_string(), |word, token| word.replace(token, "(token)")).into()
}

/// `text` without emails, keys, long tokens, local paths, or the queries and credentials of URLs.
pub fn mask(text: &str) -> String {
    let text = unicode::shorten(text, MAX_KEPT_CHARS);
    followspot_redact::redact(&text.split_whitespace().map(mask_word).collect::<Vec<_>>().join(" "))
        .into_owned()
}

pub struct Diagnostics {
    manager: Weak<TabManager>,
    rings: Mutex<HashMap<(TabId, Source), Ring>>,
}

impl Diagnostics {
    pub fn start(manager: &Arc<TabManager>) -> Arc<Self> {
        let diagnostics = Arc::new(Self { manager: Arc::downgrade(manager), rings: Mutex::default() });
        if !manager.passive {
            manager.observe(diagnostics.clone());
        }
        diagnostics
    }

    /// The oldest first.
    pub fn lines(&self, tab: TabId, source: Source) -> Vec<Line> {
        self.rings.lock().get(&(tab, source)).into_iter().flat_map(|ring| &ring.lines).cloned().collect()
    }

    fn push(&self, tab: TabId, source: Source, line: Line) {
        self.rings.lock().entry((tab, source)).or_default().push(line);
    }

    fn push_console(&self, tab: TabId, level: String, text: &str) {
        self.push(
            tab,
            Source::Console,
            Line::Console { level, text: unicode::shorten(text, MAX_KEPT_CHARS).into_owned() },
        );
    }

    /// The first report of how a request ended stands: a body that is left unread is not a failure.
    fn set_status(&self, tab: TabId, request: &str, outcome: String) {
        let mut rings = self.rings.lock();
        let lines = rings.get_mut(&(tab, Source::Network)).into_iter().flat_map(|ring| &mut ring.lines).rev();
        let mut statuses = lines.filter_map(|line| match line {
            Line::Request { id, status, .. } if id == request => Some(status),
            _ => None,
        });
        if let Some(status) = statuses.next().filter(|status| status.is_empty()) {
            *status = outcome;
        }
    }

    fn on_request(&self, tab: TabId, params: Params) {
        if let Some(Response { status }) = params.redirect_response {
            self.set_status(tab, &params.request_id, status.to_string());
        }
        let HttpRequest { method, url } = params.request;
        if url.starts_with("http") {
            let url = unicode::shorten(url.split(['?', '#']).next().unwrap_or_default(), MAX_KEPT_CHARS)
                .into_owned();
            let method = unicode::shorten(&method, MAX_KEPT_CHARS).into_owned();
            self.push(
                tab,
                Source::Network,
                Line::Request {
                    id: params.request_id,
                    method,
                    url,
                    kind: params.r#type,
                    status: String::new(),
                },
            );
        }
    }
}

impl Observer for Diagnostics {
    fn attached(&self, _: TabId, _: &Session) {
        if let Some(manager) = self.manager.upgrade() {
            let open: Vec<_> = manager.state().tabs().iter().map(|tab| tab.id).collect();
            self.rings.lock().retain(|(tab, _), _| open.contains(tab));
        }
    }

    fn event(&self, tab: Option<TabId>, event: &Event) {
        let handler: fn(&Self, TabId, Params) = match event.method {
            "Runtime.consoleAPICalled" => |me, tab, params| {
                me.push_console(
                    tab,
                    params.r#type,
                    &params.args.iter().map(RemoteValue::text).collect::<Vec<_>>().join(" "),
                );
            },
            "Runtime.exceptionThrown" => {
                |me, tab, params| me.push_console(tab, "exception".into(), &params.exception_details.text())
            }
            "Network.requestWillBeSent" => Self::on_request,
            "Network.responseReceived" => {
                |me, tab, params| me.set_status(tab, &params.request_id, params.response.status.to_string())
            }
            "Network.loadingFailed" => {
                |me, tab, params| me.set_status(tab, &params.request_id, params.error_text)
            }
            _ => return,
        };
        let Some(tab) = tab else { return };
        let adds_to = match event.method {
            "Network.requestWillBeSent" => Some(Source::Network),
            method => method.starts_with("Runtime.").then_some(Source::Console),
        };
        if adds_to.is_none_or(|source| self.rings.lock().entry((tab, source)).or_default().admits())
            && let Some(params) = event.parse()
        {
            handler(self, tab, params);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_what_identifies_or_unlocks() {
        let cases = [
            ("GET /api/items failed", "GET /api/items failed"),
            ("at (https://me:pw@a.test/x.js?key=1)", "at (https://a.test/x.js"),
            ("open /home/ann/notes.txt or C:\\Users\\ann", "open (path) or (path)"),
            ("id 0123456789abcdef0123456789abcdef, é", "id (token), é"),
            ("from ann@example.com", "from [REDACTED:email]"),
        ];
        for (text, masked) in cases {
            assert_eq!(mask(text), masked);
        }
    }
}
