//! Copies a download from the disk of a browser on another machine.
//!
//! The protocol's only way to read a file is to give it to a file input. This one is in our own
//! world and in no tree, so no page sees it.

use std::error::Error;
use std::path::Path;

use followspot_cdp::protocol::dom::SetFileInputFilesParams;
use followspot_cdp::protocol::io::{CloseParams, ResolveBlobParams};
use followspot_cdp::protocol::runtime::{CallFunctionOnParams, EvaluateParams, ReleaseObjectGroupParams};
use tokio::io::AsyncWriteExt;

use super::stream;
use crate::tabs::Tab;

const GROUP: &str = "followspot-download";
const NEW_INPUT: &str =
    "Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file' })";
const READ_BYTES: usize = 4 << 20;

/// Stops once it has copied more than `max_bytes`.
pub async fn copy_from_browser(
    tab: Tab<'_>,
    from: String,
    to: &Path,
    max_bytes: u64,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let context = tab.script_context().await?;
    let session = &context.session;
    let input =
        session.send(EvaluateParams { object_group: Some(GROUP.into()), ..context.evaluate(NEW_INPUT) });
    let object_id = input.await?.result.object_id;
    session
        .send(SetFileInputFilesParams {
            object_id: object_id.clone(),
            ..SetFileInputFilesParams::new(vec![from])
        })
        .await?;
    let file = CallFunctionOnParams {
        object_id,
        ..CallFunctionOnParams::new("function () { return this.files[0]; }")
    };
    let file = session.send(file).await?.result.object_id.unwrap_or_default();
    let handle = format!("blob:{}", session.send(ResolveBlobParams::new(file)).await?.uuid);

    let (mut copy, mut bytes, mut eof) = (tokio::fs::File::create(to).await?, 0, false);
    while !eof && bytes <= max_bytes {
        let data;
        (data, eof) = stream::read(session, &handle, READ_BYTES).await?;
        copy.write_all(&data).await?;
        bytes += data.len() as u64;
    }
    session.post(CloseParams::new(handle));
    session.post(ReleaseObjectGroupParams::new(GROUP));
    Ok(copy.flush().await?)
}
