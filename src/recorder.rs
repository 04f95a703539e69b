//! The handle on a run, and the functions over stored runs.

use std::sync::Arc;

use followspot_observe::DriverObserver;
use followspot_recorder::{Environment, Error, Notice, Recorder, RunStatus};
use followspot_tools::Driver;
use napi::Status;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::call::{Scripts, driver_failure, failure, to_json};
use crate::driver::NativeDriver;

/// Says that there are notices to take. It is weak, so it does not keep Node alive.
type Wake = ThreadsafeFunction<(), (), (), Status, false, true>;

/// `siblings` are the options that stay in JavaScript.
fn parse<T: DeserializeOwned>(json: &str, siblings: &[&str]) -> napi::Result<T> {
    let value = serde_json::from_str(json).map_err(|error| failure("option", error))?;
    followspot_options::decode(&value, siblings).map_err(|error| failure("option", error))
}

/// Runs disk work off the runtime's threads.
async fn with_disk<O: Send + 'static, T: Send + 'static>(
    options: O,
    environment: &str,
    work: impl FnOnce(O, &Environment) -> Result<T, Error> + Send + 'static,
) -> napi::Result<T> {
    let environment = parse(environment, &[])?;
    match tokio::task::spawn_blocking(move || work(options, &environment)).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error @ Error::Option { .. })) => Err(failure("option", error)),
        Ok(Err(error)) => Err(failure("setup", error)),
        Err(panic) => Err(failure("setup", panic)),
    }
}

#[napi]
pub struct NativeRun {
    recorder: Arc<Recorder>,
    observer: Arc<DriverObserver>,
    /// Taken by JavaScript rather than sent to it, so that all have arrived by the time a call resolves.
    notices: Arc<Mutex<Vec<Notice>>>,
    runtime: Handle,
}

/// A run that is never ended, as in a terminated worker, must not keep its browser alive.
impl Drop for NativeRun {
    fn drop(&mut self) {
        self.stop_watching();
    }
}

/// A driver that only follows a browser, and changes nothing in it.
#[napi]
pub async fn watch_browser(cdp_url: String, scripts: Scripts) -> napi::Result<NativeDriver> {
    Box::pin(Driver::observe_only(&cdp_url, scripts.into())).await.map(NativeDriver).map_err(driver_failure)
}

/// `script` is the recorder's bundle. Without `every_step`, only the steps that have flags become notices.
#[napi]
pub async fn start_run(
    driver: &NativeDriver,
    script: String,
    options: String,
    environment: String,
    every_step: bool,
    #[napi(ts_arg_type = "() => void")] wake: Wake,
) -> napi::Result<NativeRun> {
    let notices = Arc::<Mutex<Vec<Notice>>>::default();
    let waiting = notices.clone();
    let listener = move |notice| {
        if every_step || !matches!(&notice, Notice::Step(step) if step.flags.is_empty()) {
            let mut waiting = waiting.lock();
            waiting.push(notice);
            if waiting.len() == 1 {
                wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
            }
        }
    };
    let start = |options, environment: &_| Recorder::start(options, environment, listener);
    let options = parse(&options, &["otel", "onFlag", "onStep"])?;
    let recorder = Arc::new(with_disk(options, &environment, start).await?);
    let observer = DriverObserver::start(driver.0.clone(), recorder.clone(), script);
    Ok(NativeRun { recorder, observer, notices, runtime: Handle::current() })
}

#[napi]
impl NativeRun {
    #[napi(getter)]
    pub fn id(&self) -> &str {
        self.recorder.id()
    }

    #[napi(getter)]
    pub fn dir(&self) -> String {
        self.recorder.dir().display().to_string()
    }

    #[napi(catch_unwind)]
    pub fn take_notices(&self) -> napi::Result<String> {
        let notices = std::mem::take(&mut *self.notices.lock());
        to_json(&notices)
    }

    #[napi(catch_unwind)]
    pub fn note(&self, text: String) {
        self.recorder.note(text);
    }

    #[napi(catch_unwind)]
    pub fn turn(&self, turn: String) -> napi::Result<()> {
        parse(&turn, &[]).map(|turn| self.recorder.turn(turn))
    }

    #[napi]
    pub async fn report_error(&self, message: String, selector: Option<String>) {
        self.observer.report_error(message, selector).await;
    }

    /// Resolves when the pages have been scanned and every step so far has been judged and stored.
    #[napi]
    pub async fn settle(&self) {
        self.observer.settle().await;
        let (done, wait) = oneshot::channel();
        self.recorder.settle(|| _ = done.send(()));
        let _ = wait.await;
    }

    #[napi]
    pub async fn disconnected(&self) {
        self.observer.disconnected().await;
    }

    /// Stops following the browser. The run stays open for notes.
    #[napi(catch_unwind)]
    pub fn stop_watching(&self) {
        let _runtime = self.runtime.enter();
        self.observer.stop();
    }

    /// With `spans`, resolves to the stored run as the body of an OTLP request.
    #[napi]
    pub async fn end(&self, failed: bool, spans: bool) -> Option<String> {
        self.observer.settle().await;
        self.observer.stop();
        let (done, wait) = oneshot::channel();
        let status = if failed { RunStatus::Failed } else { RunStatus::Success };
        self.recorder.end(status, spans, |body| _ = done.send(body));
        wait.await.ok().flatten()
    }
}

#[napi]
pub async fn read_run(options: String, environment: String) -> napi::Result<String> {
    let read = |options, environment: &_| {
        followspot_recorder::read_run(&options, environment).map(|run| to_json(&run))
    };
    with_disk(parse(&options, &[])?, &environment, read).await?
}

#[napi]
pub async fn read_snapshot(
    options: String,
    environment: String,
    file: String,
) -> napi::Result<Option<String>> {
    let read =
        move |options, environment: &_| followspot_recorder::read_snapshot(&options, environment, &file);
    with_disk(parse(&options, &[])?, &environment, read).await
}

#[napi]
pub async fn analyze(options: String, environment: String) -> napi::Result<String> {
    let analyze = |options, environment: &_| followspot_recorder::analyze(&options, environment);
    to_json(&with_disk(parse(&options, &[])?, &environment, analyze).await?)
}

#[napi(catch_unwind)]
pub fn policy_in_force(environment: String) -> napi::Result<String> {
    to_json(&followspot_recorder::policy_in_force(&parse(&environment, &[])?))
}

/// Nothing, if there is nothing to redact.
#[napi(catch_unwind)]
pub fn redact(text: String) -> Option<String> {
    match followspot_redact::redact(&text) {
        std::borrow::Cow::Borrowed(same) if same == text => None,
        redacted => Some(redacted.into_owned()),
    }
}
