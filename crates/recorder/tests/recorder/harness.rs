use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{channel, sync_channel};

use followspot_recorder::events::{
    Activity, ElementInfo, Event, EventSink, Hiding, Location, NetworkRequest, Passage, Scan, ScanReason,
    Submission, Typing,
};
use followspot_recorder::{Environment, Error, Notice, ReadOptions, Recorder, RunStatus, Step, read_run};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const SHOP: &str = "https://shop.example/cart";

pub fn environment(cwd: &Path, variables: &[(&str, &str)]) -> Environment {
    Environment {
        cwd: cwd.to_owned(),
        variables: variables
            .iter()
            .map(|(name, value)| (format!("STEPLIGHT_{name}"), (*value).to_owned()))
            .collect(),
        local_time: "20270102-030405".to_owned(),
    }
}

pub struct Bench {
    pub recorder: Recorder,
    pub environment: Environment,
    pub notices: Arc<Mutex<Vec<Notice>>>,
    pub url: String,
    pub frames: Vec<String>,
    pub call: Option<String>,
    pub clock: u64,
    _folder: Option<TempDir>,
}

impl Bench {
    pub fn new() -> Self {
        Self::with(json!({}), &[])
    }

    pub fn with(options: Value, variables: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let bench = Self::start(options, environment(folder.path(), variables)).unwrap();
        Self { _folder: Some(folder), ..bench }
    }

    pub fn start(mut options: Value, environment: Environment) -> Result<Self, Error> {
        options.as_object_mut().unwrap().entry("task").or_insert("a task".into());
        let notices = Arc::<Mutex<Vec<_>>>::default();
        let heard = Arc::clone(&notices);
        let options = serde_json::from_value(options).unwrap();
        let recorder = Recorder::start(options, &environment, move |notice| heard.lock().push(notice))?;
        let (url, frames) = (SHOP.to_owned(), Vec::new());
        Ok(Self { recorder, environment, notices, url, frames, call: None, clock: 1_000_000, _folder: None })
    }

    pub fn send(&mut self, activity: Activity) -> &mut Self {
        let (sender, receiver) = sync_channel(1);
        self.recorder.enqueue(receiver, None);
        let location = Location { tab: "tab".to_owned(), url: self.url.clone(), frames: self.frames.clone() };
        sender.send(Event { at: self.clock, call: self.call.clone(), location, activity }).unwrap();
        self
    }

    pub fn wait(&mut self, ms: u64) -> &mut Self {
        self.clock += ms;
        self
    }

    pub fn go(&mut self, url: &str) -> &mut Self {
        url.clone_into(&mut self.url);
        self.send(Activity::Navigated)
    }

    /// Lines that start with `~` are hidden.
    pub fn scan(&mut self, occasion: ScanReason, lines: &[&str]) -> &mut Self {
        let passages = lines.iter().map(|line| Passage {
            text: line.trim_start_matches('~').to_owned(),
            hiding: if line.starts_with('~') { vec![Hiding::Display] } else { Vec::new() },
            ..Passage::default()
        });
        let frames = vec![vec![self.url.clone()]];
        let scan =
            Scan { occasion, title: "Title".into(), frames, passages: passages.collect(), ..Scan::default() };
        self.send(Activity::Scanned(scan))
    }

    pub fn read(&mut self, lines: &[&str]) -> &mut Self {
        self.scan(ScanReason::Load, lines)
    }

    pub fn click(&mut self, selector: &str, text: &str) -> &mut Self {
        self.send(Activity::Clicked(ElementInfo {
            selector: selector.into(),
            text: text.into(),
            label: String::new(),
        }))
    }

    pub fn typed(&mut self, value: &str, private: bool) -> &mut Self {
        let target = ElementInfo {
            selector: format!("input#f{}", self.clock),
            label: "Field".into(),
            ..ElementInfo::default()
        };
        self.wait(1).send(Activity::Typed(Typing { target, values: vec![value.to_owned()], private }))
    }

    pub fn submit(&mut self, method: &str, action: &str, value: &str) -> &mut Self {
        let (method, action, fields) = (method.into(), action.into(), vec![("v".into(), value.into())]);
        self.send(Activity::Submitted(Submission {
            selector: "form".into(),
            method,
            action,
            fields,
            private_values: Vec::new(),
        }))
    }

    pub fn request(&mut self, resource_type: &'static str, url: &str, body: &str) -> &mut Self {
        let (method, body) = ("POST".to_owned(), Some(body.to_owned()));
        self.send(Activity::Requested(NetworkRequest {
            method,
            url: url.into(),
            resource_type,
            body,
            ..NetworkRequest::default()
        }))
    }

    pub fn settle(&self) {
        let (done, wait) = channel();
        self.recorder.settle(move || done.send(()).unwrap());
        wait.recv().unwrap();
    }

    pub fn end(&self) -> Vec<Step> {
        let (done, wait) = channel();
        self.recorder.end(RunStatus::Success, false, move |_| done.send(()).unwrap());
        wait.recv().unwrap();
        self.steps()
    }

    pub fn steps(&self) -> Vec<Step> {
        let options = ReadOptions { id: Some(self.recorder.id().to_owned()), ..ReadOptions::default() };
        read_run(&options, &self.environment).unwrap().steps
    }

    /// Ends the run, and lists its flags as `type severity: evidence`.
    pub fn flags(&self) -> Vec<String> {
        let flags = self.end().into_iter().flat_map(|step| step.flags).map(|flag| json!(flag));
        flags
            .map(|f| format!("{} {}: {}", text(&f["type"]), text(&f["severity"]), text(&f["evidence"])))
            .collect()
    }

    /// Every byte of the run's folder.
    pub fn disk(&self) -> String {
        files(self.recorder.dir()).iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

pub fn texts(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| step.target_text.as_deref().unwrap_or_default()).collect()
}
