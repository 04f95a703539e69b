//! `run_script`, in the page's own world.

use std::time::Duration;

use followspot_cdp::Session;
use followspot_page::facts::{Extent, Text};
use followspot_page::model_text::note;
use followspot_page::snapshot::NodeKind;
use followspot_redact::Literals;
use followspot_text::unicode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::timeout;

use crate::call::Call;
use crate::diagnostics::{Remote, Thrown, mask};
use crate::error::{Error, Result};
use crate::tabs::TabId;
use crate::walk::Pass;

const MAX_OUTPUT_CHARS: usize = 1_000_000;
const MAX_ERROR_CHARS: usize = 200;
/// Striking a shorter value would garble more than it hides.
const MIN_PRIVATE_CHARS: usize = 3;
/// A page that does not answer within this is still running the script.
const PING: Duration = Duration::from_millis(200);
/// For what follows the script, which may have left the page busy or loading.
const AFTERWARDS: Duration = Duration::from_secs(1);
const GROUP: &str = "followspot-script";

/// Awaits the result and writes it as JSON, with nodes, collections and errors made readable. It has
/// to run in the page's world, where the page script is not.
const SERIALIZE: &str = r"async function () {
  const value = await this;
  if (typeof value === 'string') return value;
  return JSON.stringify(value ?? undefined, (_, part) =>
    part instanceof Node ? (part.outerHTML ?? part.textContent)
    : part instanceof Map ? Object.fromEntries(part)
    : part instanceof Set || part instanceof NodeList || part instanceof HTMLCollection ? [...part]
    : part instanceof Error || typeof part === 'bigint' ? String(part)
    : part);
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    #[serde(default)]
    result: Remote,
    exception_details: Option<Thrown>,
}

/// Ends the script if it is still running when its call is cancelled.
struct Running(Option<Session>);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(session) = self.0.take() {
            tokio::spawn(async move { stop(&session).await });
        }
    }
}

/// Says whether anything was running. One that only waits has nothing to end.
async fn stop(session: &Session) -> bool {
    let busy = timeout(PING, crate::watchdog::ping(session)).await.is_err();
    if busy {
        let _ = timeout(AFTERWARDS, session.send_raw::<IgnoredAny>("Runtime.terminateExecution", json!({})))
            .await;
    }
    busy
}

/// The result as text, or what was thrown.
async fn evaluate(session: &Session, source: &str) -> Result<std::result::Result<String, String>> {
    let run = |expression: String| {
        // As in the console: `await` works at the top, and the last expression is the result.
        let params =
            json!({ "expression": expression, "replMode": true, "awaitPromise": true, "objectGroup": GROUP });
        session.send_raw::<Evaluated>("Runtime.evaluate", params)
    };
    // The block keeps the script's `const` apart from the page's and from the next script's.
    let mut ended = run(format!("{{{source}\n}}")).await?;
    // With no stack the error is the parser's, so nothing has run yet.
    if ended
        .exception_details
        .as_ref()
        .is_some_and(|thrown| thrown.words() == "SyntaxError: Illegal return statement")
    {
        ended = run(format!("(async () => {{{source}\n}})()")).await?;
    }
    if let Some(object) = ended.result.object_id.as_ref().filter(|_| ended.exception_details.is_none()) {
        let params = json!({ "objectId": object, "functionDeclaration": SERIALIZE, "awaitPromise": true });
        ended = session.send_raw("Runtime.callFunctionOn", params).await?;
    }
    Ok(match ended.exception_details {
        Some(thrown) => Err(thrown.words()),
        None if ended.result.value.is_none() && ended.result.words() == "null" => Ok("undefined".to_owned()),
        None => Ok(ended.result.words()),
    })
}

impl Call<'_> {
    /// What the tab's private fields and masked elements hold now, shown or not.
    pub(super) async fn private_values(&self, tab: TabId) -> Result<Vec<String>> {
        let masked = !self.tracker.settings.masks().is_empty();
        // A search for nothing still walks every filled field of a page that is too large to walk whole.
        let mut pass = Pass::of(if masked { Extent::Whole } else { Extent::Search { terms: Vec::new() } });
        (pass.walk.unrendered, pass.walk.flatten_inlines) = (true, true);
        let snapshot = self.look_when_loaded(tab, &pass).await?;
        let fields = snapshot
            .fields()
            .filter(|field| snapshot.is_private(field.index) && field.hints.input_type != "select");
        let texts = snapshot.page.nodes.iter().enumerate().filter_map(|(index, node)| match &node.kind {
            NodeKind::Text(Text { text, .. }) if masked && snapshot.is_private(index) => {
                Some(text.trim().to_owned())
            }
            _ => None,
        });
        Ok(fields
            .map(|field| field.value)
            .chain(texts)
            .filter(|value| value.chars().count() >= MIN_PRIVATE_CHARS)
            .collect())
    }

    /// The driver's secrets, and these values besides.
    pub(super) fn redacting(&self, private: &[String]) -> Literals {
        let mut literals = (*self.driver.secrets.literals()).clone();
        for value in private {
            literals.add(value, "(private)");
        }
        literals
    }
}

pub(super) async fn run(
    call: &Call<'_>,
    name: Option<&str>,
    source: &str,
    timeout_ms: u32,
) -> Result<String> {
    let tab = call.tab(name)?;
    // The script may read a field and then clear it, or wait until it is filled.
    let mut private = call.private_values(tab).await?;
    let session = call.session(tab)?;
    call.input_sent.store(true, std::sync::atomic::Ordering::Relaxed);
    let ended = {
        let (_own, mut running) = (call.tracker.own_work(), Running(Some(session.clone())));
        let ended = timeout(Duration::from_millis(timeout_ms.into()), evaluate(&session, source)).await;
        let stopped = ended.is_err() && stop(&session).await;
        running.0 = None;
        session.post_raw("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }));
        ended.map_err(|_| {
            if stopped { Error::ScriptStopped(timeout_ms) } else { Error::ScriptWaiting(timeout_ms) }
        })??
    };
    private.extend(
        timeout(AFTERWARDS, call.private_values(tab)).await.ok().and_then(Result::ok).unwrap_or_default(),
    );
    let private = call.redacting(&private);
    let clean = |text: &str| private.redact(&unicode::visible(&private.redact(text)).0).into_owned();
    let max_chars = call.tracker.settings.max_read_chars();
    match ended {
        Err(thrown) => {
            let line = mask(clean(&thrown).lines().next().unwrap_or_default());
            Err(Error::ScriptThrew(followspot_page::model_text::escape(&unicode::shorten(
                &line,
                MAX_ERROR_CHARS,
            ))))
        }
        Ok(text) if text.chars().count() > MAX_OUTPUT_CHARS => Err(Error::TooLarge),
        Ok(text) => {
            let text = clean(&text);
            Ok(match text.chars().count() {
                count if count > max_chars => {
                    let cut = note(format!(
                        "The result has {count} characters, and was cut at {max_chars}. Return a slice for the rest."
                    ));
                    format!("{}\n{cut}", unicode::shorten(&text, max_chars))
                }
                _ => text,
            })
        }
    }
}
