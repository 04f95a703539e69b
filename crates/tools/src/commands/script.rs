//! `run_script`, in the page's own world.

use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::diagnostics::{Exception, RemoteValue, mask};
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::tabs::Tab;
use followspot_browser::watchdog::ping;
use followspot_cdp::Session;
use followspot_cdp::protocol::runtime::{
    CallFunctionOnParams, EvaluateParams, ReleaseObjectGroupParams, TerminateExecutionParams,
};
use followspot_page::facts::Extent;
use followspot_page::snapshot::NodeKind;
use followspot_text::unicode;
use scopeguard::{ScopeGuard, guard};
use serde::Deserialize;
use tokio::time::timeout;

use crate::call::Call;
use crate::outcome::{Changes, Error, Output, Result, Summary};

const MAX_OUTPUT_CHARS: usize = 1_000_000;
const MAX_ERROR_CHARS: usize = 200;
/// Redacting a shorter value would garble more than it hides.
const MIN_PRIVATE_CHARS: usize = 3;
/// A page that does not answer within this is still running the script.
const PING_TIMEOUT: Duration = Duration::from_millis(200);
/// For what follows the script, which may have left the page busy or loading.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(1);
const GROUP: &str = "followspot-script";

/// Awaits the result and writes it as JSON, with nodes, collections and errors made readable. It has
/// to run in the page's world, where the page script is not.
const SERIALIZE: &str = r"async function () {
  const value = await this;
  if (typeof value === 'string') return value;
  return JSON.stringify(value ?? undefined, (_, part) =>
    part instanceof Node ? (Reflect.get(Object.getPrototypeOf(part), 'outerHTML', part) ?? part.textContent)
    : part instanceof Map ? Object.fromEntries(part)
    : part instanceof Set || part instanceof NodeList || part instanceof HTMLCollection ? [...part]
    : part instanceof Error || typeof part === 'bigint' ? String(part)
    : part);
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    #[serde(default)]
    result: RemoteValue,
    exception_details: Option<Exception>,
}

/// Says whether anything was running. One that only waits has nothing to end.
async fn stop(session: &Session) -> bool {
    let busy = timeout(PING_TIMEOUT, ping(session)).await.is_err();
    if busy {
        let _ = timeout(CLEANUP_TIMEOUT, session.send(TerminateExecutionParams {})).await;
    }
    busy
}

/// The result as text, or what was thrown.
async fn evaluate(session: &Session, source: &str) -> Result<std::result::Result<String, String>> {
    let run = |expression: String| {
        // As in the console: `await` works at the top, and the last expression is the result.
        let command = EvaluateParams::new(expression);
        session.send_as::<Evaluated>(EvaluateParams {
            repl_mode: Some(true),
            await_promise: Some(true),
            object_group: Some(GROUP.into()),
            ..command
        })
    };
    // The block keeps the script's `const` apart from the page's and from the next script's.
    let mut ended = run(format!("{{{source}\n}}")).await?;
    // With no stack the error is the parser's, so nothing has run yet.
    if ended
        .exception_details
        .as_ref()
        .is_some_and(|thrown| thrown.text() == "SyntaxError: Illegal return statement")
    {
        ended = run(format!("(async () => {{{source}\n}})()")).await?;
    }
    if let Some(object) = ended.result.object_id.as_ref().filter(|_| ended.exception_details.is_none()) {
        let command = CallFunctionOnParams {
            object_id: Some(object.clone().into()),
            await_promise: Some(true),
            ..CallFunctionOnParams::new(SERIALIZE)
        };
        ended = session.send_as(command).await?;
    }
    Ok(match ended.exception_details {
        Some(thrown) => Err(thrown.text()),
        None if ended.result.value.is_none() && ended.result.text() == "null" => Ok("undefined".to_owned()),
        None => Ok(ended.result.text()),
    })
}

/// What the tab's private fields and masked elements hold now, shown or not.
pub async fn private_values(call: &Call<'_>, tab: Tab<'_>) -> Result<Vec<String>> {
    let is_masked = !tab.manager.settings.masks().is_empty();
    // A search for nothing still walks every filled field of a page that is too large to walk whole.
    let mut options =
        SnapshotOptions::of(if is_masked { Extent::Whole } else { Extent::Search { terms: Vec::new() } });
    (options.walk.unrendered, options.walk.flatten_inlines) = (true, true);
    let snapshot = call.snapshot_when_loaded(tab, &options).await?;
    let fields = snapshot
        .fields()
        .filter(|field| snapshot.is_private(field.index) && field.hints.input_type != "select");
    let texts = snapshot.page.nodes.iter().enumerate().filter_map(|(index, node)| match &node.kind {
        NodeKind::Text(text) if is_masked && snapshot.is_private(index) => Some(text.text.trim().to_owned()),
        _ => None,
    });
    Ok(fields
        .map(|field| field.value)
        .chain(texts)
        .filter(|value| value.chars().count() >= MIN_PRIVATE_CHARS)
        .collect())
}

/// Removes the driver's secrets, these values and invisible characters from a text.
pub fn redactor(call: &Call, private: &[String]) -> impl Fn(&str) -> String + use<> {
    let mut literals = (*call.driver.privacy.secrets.literals()).clone();
    for value in private {
        literals.add(value, "(private)");
    }
    move |text| literals.redact(&unicode::visible(&literals.redact(text)).0).into_owned()
}

pub async fn run(call: &Call<'_>, source: &str, timeout_ms: u32) -> Result<Output> {
    let tab = call.tab()?;
    // The script may read a field and then clear it, or wait until it is filled.
    let mut private = private_values(call, tab).await?;
    call.set_input_sent(true);
    let own_work = tab.manager.own_work();
    // Ends the script if it is still running when its call is cancelled.
    let session = guard(tab.session()?, |session| drop(tokio::spawn(async move { stop(&session).await })));
    let ended = timeout(Duration::from_millis(timeout_ms.into()), evaluate(&session, source)).await;
    let stopped = ended.is_err() && stop(&session).await;
    ScopeGuard::into_inner(session).post(ReleaseObjectGroupParams::new(GROUP));
    drop(own_work);
    let ended = ended.map_err(|_| Error::ScriptTimeout { timeout_ms, stopped })??;
    private.extend(
        timeout(CLEANUP_TIMEOUT, private_values(call, tab))
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default(),
    );
    let (redact, max_chars) = (redactor(call, &private), tab.manager.settings.max_read_chars());
    let text = match ended {
        Err(thrown) => {
            let line = mask(redact(&thrown).lines().next().unwrap_or_default());
            return Err(Error::ScriptThrew(unicode::shorten(&line, MAX_ERROR_CHARS).into_owned()));
        }
        Ok(text) if text.chars().count() > MAX_OUTPUT_CHARS => return Err(BrowserError::TooLarge.into()),
        Ok(text) => redact(&text),
    };
    let summary = match text.chars().count() {
        chars if chars > max_chars => Summary::ScriptResultCut {
            text: unicode::shorten(&text, max_chars).into_owned(),
            chars,
            max_chars,
        },
        _ => Summary::Text(text),
    };
    Ok(call.outcome(summary, Changes::default()))
}
