//! Runs one call: its turn, its deadline, its observers, and what it answers if it fails halfway.

use followspot_browser::Error as BrowserError;
use followspot_browser::progress::Progress;
use followspot_browser::watchdog::{explain, supervise};
use followspot_page::refs::Ref;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::call::Call;
use crate::command::{Command, CommandKind, Request};
use crate::commands;
use crate::driver::Driver;
use crate::log::log_call;
use crate::outcome::{Changes, Data, ElementProblem, Error, Output, Result, SentInput, Summary};

/// Whatever the page does, this ends by the command's deadline.
pub async fn execute(driver: &Driver, request: &Request, cancel: CancellationToken) -> Result<Output> {
    let (started, observers) = (Instant::now(), driver.call_observers.read().clone());
    let progress = Progress::new(request.command.timeout(driver.tabs.settings.timeouts()), cancel);
    // The wait for its turn comes out of the call's own time, but leaves it some.
    let turn = progress.cancel.run_until_cancelled(timeout(progress.timeout / 2, driver.turn.lock()));
    let turn = match &request.command {
        Command::Invalid(problem) => Err(Error::Arguments(problem.clone())),
        _ => turn.await.map_or(Err(BrowserError::Cancelled.into()), |turn| turn.map_err(|_| Error::Busy)),
    };
    let _turn = turn.inspect_err(|error| {
        log_call(driver, request, Some(error), started.elapsed());
        for observer in &observers {
            observer.refused(request, error);
        }
    })?;

    driver.tabs.state().popups.count = 0;
    let may_download =
        !matches!(request.command.kind(), CommandKind::Read | CommandKind::Wait | CommandKind::Other);
    let (call, _downloads) =
        (Call::new(driver, &progress, request), may_download.then(|| driver.downloads.expect()));
    let work = async {
        for observer in &observers {
            observer.before(request).await;
        }
        commands::run(&call, request).await
    };
    let result = Box::pin(supervise(&driver.tabs, &progress, work)).await.map_err(|error| match error {
        Error::Browser(error) => explain(&driver.tabs.state(), &progress, error).into(),
        other => other,
    });
    log_call(driver, request, result.as_ref().err(), started.elapsed());
    let mut result = result.or_else(|error| {
        if call.input_sent() { after_input(&call, &request.command, error) } else { Err(error) }
    });
    if let Ok(Output::Outcome(outcome)) = &mut result {
        outcome.notices = call.take_notices();
    }
    for observer in &observers {
        observer.after(request, result.as_ref().err());
    }

    let alive =
        driver.tabs.state().frames().filter_map(|frame| Some(frame.context.as_ref()?.document)).collect();
    driver.refs.lock().retain(&alive);
    result
}

/// No result may read as if input that has reached the page had not.
fn after_input(call: &Call, command: &Command, error: Error) -> Result<Output> {
    use ElementProblem::{NoOption, NotSelected, NotToggled, NotTyped};
    let cause = match error {
        // These say themselves what came of the input.
        Error::Browser(BrowserError::Cancelled)
        | Error::ScriptThrew(_)
        | Error::ScriptTimeout { .. }
        | Error::Element { problem: NotTyped(_) | NotToggled(_) | NotSelected | NoOption(_), .. } => {
            return Err(error);
        }
        Error::Browser(cause) if !matches!(cause, BrowserError::TooLarge | BrowserError::Disconnected) => {
            cause
        }
        _ => return Err(Error::AfterInput(Box::new(error))),
    };
    let target = command.target().and_then(Ref::parse);
    let input = match command {
        Command::UploadFile { .. } => return Ok(Output::Data(Data::FileUnknown { cleared: true })),
        Command::Click { .. } | Command::SetChecked { .. } => SentInput::Click(target),
        Command::ClickAt(click) => SentInput::ClickAt(click.point),
        Command::Type { .. } => SentInput::Text(target),
        Command::SelectOption { .. } => SentInput::Choice(target),
        Command::Key { .. } | Command::HoldKeys { .. } => SentInput::Keys,
        Command::DragPath { .. } => SentInput::Drag,
        Command::RunScript { .. } => SentInput::Script,
        _ => SentInput::Other,
    };
    Ok(call.outcome(Summary::Unknown { input, cause }, Changes::default()))
}
