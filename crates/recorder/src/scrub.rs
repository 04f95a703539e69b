//! Redacts values before they are stored. Text is always redacted first and cut second, so that no cut splits a secret.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;
use std::sync::LazyLock;

use followspot_redact::{Edit, Kind, Literals, find, redact_with};
use followspot_text::injection;
use regex::Regex;

use crate::analysis_input::Input;
use crate::format::{CaptureLevel, Diagnosis, MetaValue, RunHeader, Step, StepKind, StepRequest};
use crate::patterns;
use crate::policy::Sites;
use crate::text::{cut, length_of, without_query};

const MAX_SNAPSHOT: usize = 204_800;
const MAX_BODY: usize = 2048;
const MAX_URL: usize = 4096;
const TRUNCATED: &str = "…[truncated]";
/// Shorter secrets would redact every "1" in the run.
const MIN_SECRET: usize = 3;
/// Bounds what a page can make the recorder remember.
const MAX_REMEMBERED: usize = 10_000;

/// A value that has been through the [`Scrubber`], which alone can make one.
pub(crate) struct Clean<T>(T);

impl<T> Clean<T> {
    pub(crate) fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Clean<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

type Cleaner = fn(&Scrubber, &str) -> String;

#[derive(Default)]
pub(crate) struct Scrubber {
    pub(crate) level: CaptureLevel,
    pub(crate) sites: Sites,
    patterns: Vec<fancy_regex::Regex>,
    /// Redacted everywhere.
    secrets: Literals,
    /// What private fields held while being typed. Redacted from what a page sends.
    partial_secrets: Literals,
    /// Stored as its length in URLs, notes, errors and evidence.
    typed: Literals,
    /// What failed to reach a field that may have been private. Stored as its length in the task and in notes.
    untyped: Literals,
    /// The lines that editors held before anything was typed into them.
    unedited: HashSet<u64>,
    /// A code that is being typed one character per field.
    code: String,
    /// Paths that were stored whole. Text typed later did not put anything into them.
    plain_paths: HashSet<u64>,
    hasher: RandomState,
}

impl Scrubber {
    pub(crate) fn new(level: CaptureLevel, sites: Sites, patterns: Vec<fancy_regex::Regex>) -> Self {
        Self { level, sites, patterns, ..Self::default() }
    }

    /// Returns whether the value is new.
    pub(crate) fn learn_secret(&mut self, value: &str) -> bool {
        // A card keeps its kind, so that the detectors still know it for one.
        let kind = find(value).first().map_or(Kind::Password, |finding| finding.kind);
        self.secrets.add(value, if kind == Kind::Phone { Kind::Password } else { kind }.marker())
    }

    /// Values that a page itself put into private fields.
    pub(crate) fn learn_prefilled(&mut self, values: &[String]) {
        for value in values.iter().filter(|value| (6..=MAX_BODY).contains(&value.len())) {
            if self.secrets.len() < MAX_REMEMBERED / 10 {
                self.learn_secret(value);
            }
        }
    }

    /// Takes in a field's successive values. Returns whether there is a new secret among them.
    pub(crate) fn learn_typing(&mut self, values: &[String], private: bool) -> bool {
        let mut learned = false;
        for (index, value) in values.iter().enumerate() {
            let is_whole = !values.iter().any(|other| other.len() > value.len() && other.starts_with(value))
                || index + 1 == values.len();
            if !private {
                // An editor makes a block of each line.
                for part in value.lines().chain([value.as_str()]) {
                    self.typed.add(part, &length_of(part));
                }
            } else if is_whole && value.chars().count() >= MIN_SECRET {
                learned |= self.learn_secret(value);
            } else {
                self.partial_secrets.add(value, Kind::Password.marker());
            }
        }
        match values.last() {
            Some(last) if private && last.chars().count() < MIN_SECRET => self.code.push_str(last),
            _ => self.code.clear(),
        }
        learned | (self.code.chars().count() > MIN_SECRET && self.learn_secret(&self.code.clone()))
    }

    /// Returns whether the text is new.
    pub(crate) fn learn_untyped(&mut self, text: &str) -> bool {
        if text.chars().count() < MIN_SECRET {
            return false;
        }
        self.typed.add(text, &length_of(text));
        self.untyped.add(text, &length_of(text))
    }

    pub(crate) fn learn_path(&mut self, url: &str) {
        let path = without_query(url);
        if self.plain_paths.len() < MAX_REMEMBERED && self.typed_in(path).is_empty() {
            self.plain_paths.insert(self.hasher.hash_one(path));
        }
    }

    /// `text` with only the known secrets replaced, by markers that the detectors react to.
    pub(crate) fn mark_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.secrets.redact(text)
    }

    /// A line of an editable region. An editor may reformat what is typed beyond recognition, so once the page
    /// is `edited` a new line is stored as its length, unless the detectors need it.
    pub(crate) fn editable(&mut self, line: &str, edited: bool) -> String {
        let hash = self.hasher.hash_one(line);
        if edited && !self.unedited.contains(&hash) && injection::find(line).is_none() {
            return length_of(line);
        }
        if !edited && self.unedited.len() < MAX_REMEMBERED {
            self.unedited.insert(hash);
        }
        self.typed.redact(line).into_owned()
    }

    pub(crate) fn holds_typing(&self, text: &str) -> bool {
        !self.typed.find(text).is_empty()
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.redact(text, self.secrets.find(text), Sites::denies)
    }

    /// Text that the application or the model wrote, and that may name a password.
    fn authored(&self, text: &str) -> String {
        self.redact(text, [self.secrets.find(text), self.untyped.find(text)].concat(), Sites::denies)
    }

    /// Text that may repeat what was typed or where the agent went: a note, an error or evidence.
    pub(crate) fn prose(&self, text: &str) -> String {
        let edits = [self.secrets.find(text), self.typed.find(text)].concat();
        self.redact(text, edits, |sites, url| !sites.permits(url))
    }

    pub(crate) fn url(&self, url: &str) -> String {
        let url = if self.level == CaptureLevel::Minimal { without_query(url) } else { url };
        self.clean_url(url, self.typed_in(url))
    }

    fn clean_url(&self, url: &str, typed: Vec<Edit>) -> String {
        let path = path_start(url);
        let mut edits = self.secrets.find(url);
        // A port or an octet that equals a PIN is chance.
        edits.retain(|(range, _)| range.start >= path || range.len() >= 6);
        edits.extend(typed);
        // Replay scripts paste URLs into template strings.
        let clean = self.redact(url, edits, Sites::denies);
        cut(clean.replace('`', "%60").replace('\\', "%5C").replace("${", "$%7B"), MAX_URL, "")
    }

    fn typed_in(&self, url: &str) -> Vec<Edit<'_>> {
        let (path, query) = (path_start(url), without_query(url).len());
        let is_plain = self.plain_paths.contains(&self.hasher.hash_one(&url[..query]));
        if is_plain && query == url.len() {
            return Vec::new();
        }
        let mut edits = [self.partial_secrets.find(url), self.typed.find(url)].concat();
        // In a path, a very short value is more likely a page number than an echo.
        edits
            .retain(|(range, _)| range.end > query || (!is_plain && range.start >= path && range.len() >= 3));
        for (range, _) in &mut edits {
            range.start = range.start.max(path);
        }
        edits
    }

    fn body(&self, body: &str) -> String {
        let edits = [self.secrets.find(body), self.partial_secrets.find(body)].concat();
        cut(self.redact(body, edits, Sites::denies), MAX_BODY, TRUNCATED)
    }

    fn redact(&self, text: &str, mut edits: Vec<Edit>, is_denied: fn(&Sites, &str) -> bool) -> String {
        static URL_OR_HOST: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)[a-z]+://[^\s"'<>()]+|(?:[\w-]+\.)+[\w-]{2,}(?:[:/?#][^\s"'<>()]*)?"#)
                .expect("valid")
        });
        edits.extend(patterns::find(&self.patterns, text));
        if !self.sites.is_open() {
            let denied = URL_OR_HOST.find_iter(text).filter(|found| {
                let found = found.as_str().trim_end_matches([',', ';', '.']);
                // Without a scheme, only the deny list can tell a host from a file name.
                if found.contains("://") {
                    is_denied(&self.sites, found)
                } else {
                    self.sites.denies(&format!("http://{found}"))
                }
            });
            edits.extend(denied.map(|found| (found.range(), Kind::Custom.marker())));
        }
        redact_with(text, edits).into_owned()
    }

    pub(crate) fn header(&self, mut header: RunHeader) -> Clean<RunHeader> {
        header.task = self.authored(&header.task);
        let entries = std::mem::take(&mut header.meta).into_iter();
        header.meta = entries
            .map(|(key, value)| match value {
                // A key such as `password` gives its value away.
                MetaValue::Text(text)
                    if find(&format!("\"{key}\":\"value\"")).iter().any(|f| f.kind == Kind::Password)
                        && !text.is_empty() =>
                {
                    (self.text(&key), MetaValue::Text(Kind::Password.marker().to_owned()))
                }
                MetaValue::Text(text) => (self.text(&key), MetaValue::Text(self.authored(&text))),
                switch @ MetaValue::Switch(_) => (self.text(&key), switch),
            })
            .collect();
        Clean(header)
    }

    pub(crate) fn snapshot(&self, text: &str) -> Clean<String> {
        Clean(cut(self.text(text), MAX_SNAPSHOT, TRUNCATED))
    }

    /// Shapes a step to the capture level and redacts every string in it.
    pub(crate) fn step(&self, step: Step) -> Clean<Step> {
        self.clean_step(step, Self::url, Self::prose)
    }

    /// Redacts newer secrets from a stored step. What has been typed since cannot have got into it.
    pub(crate) fn stored_step(&self, mut step: Step) -> Clean<Step> {
        if step.kind == StepKind::AgentNote {
            step.target_text = step.target_text.map(|note| self.authored(&note));
        }
        self.clean_step(step, |scrubber, url| scrubber.clean_url(url, Vec::new()), Self::authored)
    }

    fn clean_step(&self, mut step: Step, url: Cleaner, prose: Cleaner) -> Clean<Step> {
        if self.level == CaptureLevel::Minimal {
            (step.target_text, step.error, step.diagnosis, step.snapshot_ref) = (None, None, None, None);
            step.request =
                step.request.map(|r| StepRequest { method: r.method, url: r.url, ..StepRequest::default() });
        }
        let text = |max| move |text: String| cut(self.text(&text), max, "");
        step.url = step.url.map(|raw| url(self, &raw));
        step.target_selector = step.target_selector.map(text(500));
        step.error = step.error.map(|error| cut(prose(self, &error), 1000, ""));
        step.target_text = step.target_text.and_then(|raw| {
            let clean = if step.kind == StepKind::Error { prose(self, &raw) } else { self.text(&raw) };
            // A replay looks for this text in the element, unless the selector is one that it trusts.
            let is_lookup =
                step.kind == StepKind::Click && !step.target_selector.as_deref().is_some_and(is_strict);
            (!is_lookup || clean == raw).then(|| cut(clean, 300, ""))
        });
        if let Some(request) = &mut step.request {
            request.method = cut(self.text(&request.method), 40, "");
            request.url = url(self, &request.url);
            let body = request.body_preview.take().filter(|_| self.level == CaptureLevel::Full);
            request.body_preview = body.map(|body| self.body(&body));
            request.content_type = request.content_type.take().map(text(100));
            request.error = request.error.take().map(text(200));
        }
        if let Some(diagnosis) = &mut step.diagnosis {
            self.diagnosis(diagnosis);
        }
        for flag in &mut step.flags {
            (flag.message, flag.evidence) = (self.text(&flag.message), self.text(&flag.evidence));
        }
        Clean(step)
    }

    fn diagnosis(&self, diagnosis: &mut Diagnosis) {
        let clean = |text: &mut String, max| *text = cut(self.text(text), max, "");
        clean(&mut diagnosis.selector, 300);
        diagnosis.reasons.iter_mut().for_each(|reason| clean(reason, 400));
        diagnosis.similar.iter_mut().for_each(|similar| clean(similar, 200));
        for element in &mut diagnosis.elements {
            clean(&mut element.selector, 300);
            clean(&mut element.tag, 80);
            clean(&mut element.text, 80);
            element.covered_by.iter_mut().for_each(|cover| clean(cover, 120));
        }
    }

    pub(crate) fn analysis_input(&self, mut input: Input) -> Clean<Input> {
        input.body = input.body.map(|body| self.body(&body));
        if let Some(scan) = &mut input.scan {
            scan.url = self.url(&scan.url);
            scan.title = cut(self.text(&scan.title), 1000, "");
            scan.text = self.snapshot(&scan.text).0;
            for node in &mut scan.dom.nodes {
                node.text = self.text(&node.text);
            }
        }
        Clean(input)
    }
}

/// Whether Steplight's replay takes `selector` to match one element, and so ignores the step's text.
pub(crate) fn is_strict(selector: &str) -> bool {
    selector.contains('#') || selector.contains("[name=")
}

fn path_start(url: &str) -> usize {
    let Some(host) = without_query(url).find("://").map(|scheme| scheme + 3) else { return 0 };
    url[host..].find(['/', '?', '#']).map_or(url.len(), |end| host + end)
}
