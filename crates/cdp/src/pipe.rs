//! The pipe's framing: JSON texts, each ended by a zero byte.

use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use crate::router::Router;
use crate::{Error, MAX_MESSAGE_BYTES};

const BUFFER_BYTES: usize = 256 << 10;

pub(crate) async fn read(pipe: impl AsyncRead + Unpin, router: Arc<Router>) {
    let mut pipe = BufReader::with_capacity(BUFFER_BYTES, pipe);
    let mut message = Vec::new();
    // The rest of a message that is too large is skipped as it arrives, never held.
    let mut skipping = false;
    while let Ok(chunk @ [_, ..]) = pipe.fill_buf().await {
        let end = memchr::memchr(0, chunk);
        let part = &chunk[..end.unwrap_or(chunk.len())];
        if !skipping && message.len() + part.len() > MAX_MESSAGE_BYTES {
            router.reject(&std::mem::take(&mut message), Error::TooLarge);
            skipping = true;
        }
        if !skipping {
            message.extend_from_slice(part);
        }
        let used = part.len() + usize::from(end.is_some());
        pipe.consume(used);
        if end.is_some() && !std::mem::take(&mut skipping) {
            router.receive(&mut message);
            message.clear();
            message.shrink_to(BUFFER_BYTES);
        }
    }
}

pub(crate) async fn write(mut pipe: impl AsyncWrite + Unpin, mut outbox: mpsc::UnboundedReceiver<String>) {
    while let Some(mut batch) = outbox.recv().await {
        batch.push('\0');
        // Commands that were sent together wake the browser once.
        while let Ok(next) = outbox.try_recv() {
            batch.push_str(&next);
            batch.push('\0');
        }
        if pipe.write_all(batch.as_bytes()).await.is_err() {
            return;
        }
    }
}
