//! `upload_file` and `download_file`.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::Output;
use crate::action::Action;
use crate::call::Call;
use crate::downloads::Transfer;
use crate::error::Result;
use crate::grants::{Failed, Setback, outcome};
use crate::log::LogLevel;
use crate::tabs::TabId;
use crate::uploads::Grant;

/// How long the document on show gets to become a download.
const SAVING: Duration = Duration::from_secs(3);
const READ_BYTES: usize = 4 << 20;

type Attempt<T = ()> = std::result::Result<T, Setback>;
type Copied = std::result::Result<(), Box<dyn std::error::Error + Send + Sync>>;

fn conclude(call: &Call<'_>, member: &str, grant: &str, attempt: Attempt) -> Output {
    let setback = attempt.err();
    if let Some(Setback::Refused(why) | Setback::Unknown { why, .. }) = &setback {
        let why = call.driver.for_log(why, &[grant]);
        call.tracker.log(
            LogLevel::Warn,
            &format!("{member} did not complete: {why}"),
            json!({ "member": member }),
        );
    }
    Output::Json(outcome(setback.as_ref()))
}

pub(super) async fn upload(call: &Call<'_>, grant: &str) -> Result<Output> {
    let tab = call.front_tab(None)?;
    call.await_load(tab).await?;
    Ok(conclude(call, "upload_file", grant, try_upload(call, tab, grant).await))
}

async fn try_upload(call: &Call<'_>, tab: TabId, id: &str) -> Attempt {
    let settings =
        call.tracker.settings.uploads.clone().ok_or(Setback::refused("there is no uploads option"))?;
    call.driver.grants.check(id)?;
    let input = call.file_input(tab).await?;
    call.driver.grants.spend(id);
    let url =
        call.tracker.state().frames.get(&input.world.frame).and_then(|frame| Url::parse(&frame.url).ok());
    let origin = url.map_or_else(|| "null".to_owned(), |url| url.origin().ascii_serialization());
    let asking = json!({ "grantId": id, "tabId": tab, "origin": origin, "maxBytes": settings.max_bytes() });
    let grant: Option<Grant> = call.consult("uploads.resolveGrant", asking).await?;
    let grant = grant.ok_or(Setback::refused("the grant is unknown"))?;
    let payload =
        tokio::task::spawn_blocking(move || grant.load(&settings)).await.map_err(Setback::refused)??;
    {
        let _own = call.tracker.own_work();
        input.stage(&payload).await.map_err(Setback::refused)?;
    }
    let (mut action, _) = Action::on_tab(call, tab).await.map_err(Setback::refused)?;
    action.linger = Duration::ZERO;
    call.input_sent.store(true, std::sync::atomic::Ordering::Relaxed);
    match input.fill(&payload).await {
        Ok(true) => call.note_upload(tab),
        Ok(false) => return Err(Setback::refused("the file input has gone or is disabled")),
        Err(error) => return Err(Setback::Unknown { why: error.to_string(), cleared: true }),
    }
    // The page has the file, whatever becomes of the requests that this starts.
    let _ = action.finish().await;
    Ok(())
}

pub(super) async fn download(call: &Call<'_>, grant: &str) -> Result<Output> {
    let tab = call.tracker.state().resolve(None)?;
    Ok(conclude(call, "download_file", grant, try_download(call, tab, grant).await))
}

async fn try_download(call: &Call<'_>, tab: TabId, id: &str) -> Attempt {
    if call.tracker.settings.downloads.is_none() {
        return Err(Setback::refused("there is no downloads option"));
    }
    call.driver.grants.check(id)?;
    if !call.consult("downloads.resolveGrant", json!({ "grantId": id, "tabId": tab })).await? {
        return Err(Setback::refused("the grant is unknown"));
    }
    let _ = timeout(SAVING, save_document(call, tab)).await;
    let (downloads, transfer) = (&call.driver.downloads, choose(call).await?);
    // From here on no later download pushes it out. If the call is cancelled, it stays until the driver closes.
    let path = downloads.withdraw(&transfer.file.id).then(|| downloads.path(&transfer.file.id)).flatten();
    let path = path.ok_or(Setback::refused("newer downloads have taken the file's place"))?;
    if !path.exists() {
        let _own = call.tracker.own_work();
        if let Err(error) = Box::pin(retrieve(call, tab, &transfer, &path)).await {
            downloads.offer(transfer);
            return Err(Setback::refused(format_args!(
                "the file could not be retrieved from the browser: {error}"
            )));
        }
    }
    call.driver.grants.spend(id);
    let delivered = call
        .consult::<IgnoredAny>("deliver", json!({ "file": transfer.file, "path": path.to_string_lossy() }))
        .await;
    let cleared = !matches!(delivered, Err(Failed::Late(_)));
    if cleared {
        downloads.delete(&transfer.file.id);
    }
    delivered.map(drop).map_err(|failed| Setback::Unknown { why: failed.to_string(), cleared })
}

/// A PDF, an image or a blob that the browser shows rather than downloads is a file too.
async fn save_document(call: &Call<'_>, tab: TabId) -> Result<()> {
    let is_file = call.tracker.state().top(tab).is_some_and(|top| {
        let is_page = top.mime_type.is_empty() || top.mime_type.contains("html");
        !top.is_error_page && (top.url.starts_with("blob:") || !is_page)
    });
    if is_file {
        let newest = || call.driver.downloads.transfers().pop().map(|transfer| transfer.file.id);
        let before = newest();
        if call.tracker.top_world(tab).await?.call("saveDocument", ()).await? {
            call.tracker.until(|_| (newest() != before).then_some(())).await;
        }
    }
    Ok(())
}

/// The newest finished file that the grant accepts. A newer one that is under way, or about to be, is waited for.
async fn choose(call: &Call<'_>) -> Attempt<Transfer> {
    let (downloads, give_up) = (&call.driver.downloads, Instant::now() + call.timeouts.download_wait());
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
                verdicts.insert(id.clone(), call.consult::<bool>("accept", &transfer.file).await?);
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
        let changed = call.tracker.until(|_| (summary(downloads.transfers()) != seen).then_some(()));
        if Instant::now() >= until || timeout_at(until, changed).await.is_err() {
            return chosen.ok_or_else(|| {
                if pending {
                    Setback::refused("the transfer did not finish within timeouts.downloadWait")
                } else {
                    Setback::refused(format_args!(
                        "the grant accepts none of {} finished downloads",
                        verdicts.len()
                    ))
                }
            });
        }
    }
}

/// Brings a file that the browser did not save on our disk to `path`.
async fn retrieve(call: &Call<'_>, tab: TabId, transfer: &Transfer, path: &Path) -> Copied {
    // It gets its name only when whole, so that a cancelled copy is never delivered.
    let partial = path.with_extension("part");
    if call.tracker.settings.browserbase {
        let timeout = call.timeouts.action().as_secs_f64() * 1000.0;
        let asking = json!({ "id": transfer.file.id, "path": partial.to_string_lossy(), "timeout": timeout });
        call.consult::<IgnoredAny>("fetchDownload", asking).await?;
    } else {
        pull(call, tab, transfer, path, &partial).await?;
    }
    if tokio::fs::metadata(&partial).await?.len() != transfer.file.bytes {
        return Err("its size has changed".into());
    }
    Ok(tokio::fs::rename(partial, path).await?)
}

/// Copies a file from the disk of a browser on another machine. The protocol's only way to read one
/// is to give it to a file input; this one is in our own world and in no tree, so no page sees it.
async fn pull(call: &Call<'_>, tab: TabId, transfer: &Transfer, path: &Path, partial: &Path) -> Copied {
    const GROUP: &str = "followspot-download";

    let world = call.tracker.top_world(tab).await?;
    let ask = |method, params| world.session.send_raw::<Value>(method, params);
    let script =
        "Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file' })";
    let made = json!({ "expression": script, "uniqueContextId": world.unique_id, "objectGroup": GROUP });
    let input = ask("Runtime.evaluate", made).await?["result"]["objectId"].take();
    let there = transfer.stored_at.clone().unwrap_or_else(|| path.to_string_lossy().into_owned());
    ask("DOM.setFileInputFiles", json!({ "objectId": input, "files": [there] })).await?;
    let first = json!({ "objectId": input, "functionDeclaration": "function () { return this.files[0]; }" });
    let file = ask("Runtime.callFunctionOn", first).await?["result"]["objectId"].take();
    let blob = ask("IO.resolveBlob", json!({ "objectId": file })).await?["uuid"].take();
    let handle = format!("blob:{}", blob.as_str().unwrap_or_default());

    let (mut copy, mut bytes) = (tokio::fs::File::create(partial).await?, 0);
    while bytes <= transfer.file.bytes {
        let (data, eof) = crate::stream::read(&world.session, &handle, READ_BYTES).await?;
        copy.write_all(&data).await?;
        bytes += data.len() as u64;
        if eof {
            break;
        }
    }
    copy.flush().await?;
    world.session.post_raw("IO.close", json!({ "handle": handle }));
    world.session.post_raw("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }));
    Ok(())
}
