//! `upload_file` and `download_file`. Why a file did not go through is logged: the model is not told.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use followspot_browser::files::{Delivery, Grant, Rejection, Transfer, UploadTarget, copy_from_browser};
use followspot_browser::hooks::LogLevel;
use followspot_browser::navigation::wait_for_load;
use followspot_browser::script::functions;
use followspot_browser::tabs::Tab;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::action::Action;
use crate::call::Call;
use crate::log;
use crate::outcome::{Data, Output, Result};

/// How long the document on show gets to become a download.
const SAVE_TIMEOUT: Duration = Duration::from_secs(3);

/// Why a file did not go through, and what is known of its fate.
struct Failure(String, Data);

impl From<Rejection> for Failure {
    fn from(Rejection(why): Rejection) -> Self {
        Self(why, Data::FileRefused)
    }
}

type Attempt<T = ()> = std::result::Result<T, Failure>;

/// How a callback of the application ended.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer<T> {
    Value(T),
    Threw(String),
}

/// Runs one of the application's grant callbacks.
async fn consult<T: DeserializeOwned>(
    call: &Call<'_>,
    name: &'static str,
    argument: impl Serialize,
) -> std::result::Result<T, Rejection> {
    match timeout(call.driver.tabs.settings.timeouts().action(), call.driver.tabs.hooks.ask(name, argument))
        .await
    {
        Ok(Some(Answer::Value(value))) => Ok(value),
        Ok(Some(Answer::Threw(message))) => Err(Rejection(format!("{name} failed: {message}"))),
        Ok(None) => Err(Rejection(format!("{name} failed: its answer has the wrong shape"))),
        Err(_) => Err(Rejection(format!("{name} did not finish within timeouts.action"))),
    }
}

fn require(condition: bool, otherwise: &str) -> std::result::Result<(), Rejection> {
    if condition { Ok(()) } else { Err(Rejection::new(otherwise)) }
}

fn conclude(call: &Call, name: &str, grant: &String, attempt: Attempt) -> Output {
    let Err(Failure(why, data)) = attempt else { return Output::Data(Data::FileCompleted) };
    let why = log::redact(call.driver, &why, std::slice::from_ref(grant));
    call.driver.tabs.hooks.log(
        LogLevel::Warn,
        &format!("{name} did not complete: {why}"),
        &json!({ "member": name }),
    );
    Output::Data(data)
}

pub async fn upload(call: &Call<'_>, grant: &String) -> Result<Output> {
    let tab = call.input_tab()?;
    wait_for_load(tab).await?;
    Ok(conclude(call, "upload_file", grant, try_upload(call, tab, grant).await))
}

async fn try_upload(call: &Call<'_>, tab: Tab<'_>, id: &str) -> Attempt {
    let settings =
        tab.manager.settings.uploads.clone().ok_or(Rejection::new("there is no uploads option"))?;
    require(!call.driver.used_grants.lock().contains(id), "the grant has been used")?;
    let input = UploadTarget::find(tab).await?;
    call.driver.used_grants.lock().insert(id.to_owned());
    let url = tab.manager.state().frame(&input.context.frame).and_then(|frame| Url::parse(&frame.url).ok());
    let origin = url.map_or_else(|| "null".to_owned(), |url| url.origin().ascii_serialization());
    let asking =
        json!({ "grantId": id, "tabId": tab.id, "origin": origin, "maxBytes": settings.max_bytes() });
    let grant = consult::<Option<Grant>>(call, "uploads.resolveGrant", asking)
        .await?
        .ok_or(Rejection::new("the grant is unknown"))?;
    let payload =
        tokio::task::spawn_blocking(move || grant.load(&settings)).await.map_err(Rejection::new)??;

    let own_work = tab.manager.own_work();
    input.stage(&payload).await.map_err(Rejection::new)?;
    drop(own_work);
    let (mut action, _) =
        Action::on_tab(call, tab).await.map_err(|error| Rejection(call.driver.phrases.error(&error)))?;
    action.idle_wait = Duration::ZERO;
    call.set_input_sent(true);
    let delivery = input
        .fill(tab, &payload)
        .await
        .map_err(|error| Failure(error.to_string(), Data::FileUnknown { cleared: true }))?;
    require(
        delivery != Delivery::Refused,
        "the file input or drop zone has gone, or cannot take a file now",
    )?;
    if delivery == Delivery::Unread {
        let why = "the file was dropped, but the page did not read it";
        return Err(Failure(why.into(), Data::FileUnknown { cleared: true }));
    }
    // The page has the file, whatever becomes of the requests that this starts.
    action.finish_upload().await;
    Ok(())
}

pub async fn download(call: &Call<'_>, grant: &String) -> Result<Output> {
    Ok(conclude(call, "download_file", grant, try_download(call, call.any_tab()?, grant).await))
}

async fn try_download(call: &Call<'_>, tab: Tab<'_>, id: &str) -> Attempt {
    require(tab.manager.settings.downloads.is_some(), "there is no downloads option")?;
    require(!call.driver.used_grants.lock().contains(id), "the grant has been used")?;
    require(
        consult(call, "downloads.resolveGrant", json!({ "grantId": id, "tabId": tab.id })).await?,
        "the grant is unknown",
    )?;
    let _ = timeout(SAVE_TIMEOUT, save_document(call, tab)).await;
    let (downloads, transfer) = (&call.driver.downloads, choose(call).await?);
    // From here on no later download pushes it out. If the call is cancelled, it stays until the driver closes.
    let path = downloads.withdraw(&transfer.file.id).then(|| downloads.path(&transfer.file.id)).flatten();
    let path = path.ok_or(Rejection::new("newer downloads have taken the file's place"))?;
    if !path.exists()
        && let Err(Rejection(why)) = Box::pin(retrieve(call, tab, &transfer, &path)).await
    {
        downloads.offer(transfer);
        return Err(Rejection(format!("the file could not be retrieved from the browser: {why}")).into());
    }
    call.driver.used_grants.lock().insert(id.to_owned());
    let deadline = Instant::now() + tab.timeouts().action();
    let delivered = consult::<IgnoredAny>(
        call,
        "deliver",
        json!({ "file": transfer.file, "path": path.to_string_lossy() }),
    )
    .await;
    // A callback that timed out may still be reading the file.
    let cleared = delivered.is_ok() || Instant::now() < deadline;
    if cleared {
        downloads.delete(&transfer.file.id);
    }
    delivered.map(drop).map_err(|Rejection(why)| Failure(why, Data::FileUnknown { cleared }))
}

/// A PDF, an image or a blob that the browser shows rather than downloads is a file too.
async fn save_document(call: &Call<'_>, tab: Tab<'_>) -> Result<()> {
    let is_file = tab.top(|top| {
        let is_page = top.document.mime_type.is_empty() || top.document.mime_type.contains("html");
        !top.document.is_error_page && (top.url.starts_with("blob:") || !is_page)
    });
    let newest = || call.driver.downloads.transfers().pop().map(|transfer| transfer.file.id);
    let before = newest();
    if is_file? && tab.script_context().await?.call(functions::download_document()).await? {
        tab.manager.wait_for(|_| newest() != before).await;
    }
    Ok(())
}

/// The newest finished file that the grant accepts. A newer one that is under way, or about to be, is waited for.
async fn choose(call: &Call<'_>) -> Attempt<Transfer> {
    let (downloads, give_up) =
        (&call.driver.downloads, Instant::now() + call.driver.tabs.settings.timeouts().download_wait());
    let summary = |transfers: Vec<Transfer>| -> Vec<_> {
        transfers.into_iter().map(|transfer| (transfer.file.id, transfer.finished)).collect()
    };
    let mut verdicts = HashMap::new();
    loop {
        let ((announced_by, begun), transfers) = (downloads.announcements(), downloads.transfers());
        let (mut chosen, mut pending) = (None, false);
        for transfer in transfers.iter().rev() {
            let id = &transfer.file.id;
            pending |= !transfer.finished;
            if transfer.finished && !verdicts.contains_key(id) {
                verdicts.insert(id.clone(), consult::<bool>(call, "accept", &transfer.file).await?);
            }
            if verdicts.get(id) == Some(&true) {
                chosen = Some(transfer.clone());
                break;
            }
        }
        let until = match chosen {
            _ if pending => give_up,
            Some(_) if begun => Instant::now(),
            _ => announced_by.min(give_up),
        };
        let seen = summary(transfers);
        let changed = call.driver.tabs.wait_for(|_| summary(downloads.transfers()) != seen);
        if Instant::now() >= until || timeout_at(until, changed).await.is_err() {
            return Ok(chosen.ok_or_else(|| {
                if pending {
                    Rejection::new("the transfer did not finish within timeouts.downloadWait")
                } else {
                    Rejection::new(format_args!(
                        "the grant accepts none of {} finished downloads",
                        verdicts.len()
                    ))
                }
            })?);
        }
    }
}

/// Brings a file that the browser did not save on our disk to `path`.
async fn retrieve(
    call: &Call<'_>,
    tab: Tab<'_>,
    Transfer { file, stored_at, .. }: &Transfer,
    path: &Path,
) -> std::result::Result<(), Rejection> {
    // It gets its name only when whole, so that a cancelled copy is never delivered.
    let (partial, _own_work) = (path.with_extension("part"), tab.manager.own_work());
    if tab.manager.settings.browserbase {
        let timeout = tab.timeouts().action().as_secs_f64() * 1000.0;
        consult::<IgnoredAny>(
            call,
            "fetchDownload",
            json!({ "id": file.id, "path": partial.to_string_lossy(), "timeout": timeout }),
        )
        .await?;
    } else {
        let from = stored_at.clone().unwrap_or_else(|| path.to_string_lossy().into_owned());
        copy_from_browser(tab, from, &partial, file.bytes).await.map_err(Rejection::new)?;
    }
    require(
        tokio::fs::metadata(&partial).await.map_err(Rejection::new)?.len() == file.bytes,
        "its size has changed",
    )?;
    tokio::fs::rename(partial, path).await.map_err(Rejection::new)
}
