//! Turns a grant into a file's bytes, and gives them to a file input or a drop zone.
//!
//! The bytes go through the page script. Giving the browser a path was turned down: it needs a
//! shared disk, and the browser reads the path only when the form is sent, by when the file that
//! was checked may have been swapped for a link.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use followspot_page::input::FileReceiver;
use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;
use tokio::time::timeout;

use super::Rejection;
use crate::error::Result;
use crate::input::points::element_at;
use crate::options::UploadSettings;
use crate::script::{NodeDiscovery, NodeRole, PageCall, ScriptContext, functions};
use crate::tabs::Tab;

/// Of base64, so a multiple of four.
const CHUNK_CHARS: usize = 4 << 20;
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);

/// What the application has granted.
#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Grant {
    Path(PathBuf),
    Bytes { name: String, mime_type: Option<String>, base64: String },
}

pub struct Payload {
    name: String,
    mime_type: String,
    base64: String,
}

/// The real path, if it is strictly inside a root.
fn confine(path: &Path, roots: &[PathBuf]) -> std::result::Result<PathBuf, Rejection> {
    // Merely resolving a network path would send the user's credentials there.
    let start = path.as_os_str().as_encoded_bytes().get(..2).unwrap_or_default();
    if matches!(start, [b'/' | b'\\', b'/' | b'\\'])
        || path.components().any(|part| part == Component::ParentDir)
    {
        return Err(Rejection::new("the path holds .. or is a network path"));
    }
    let real = path.canonicalize().map_err(unreadable)?;
    let mut roots = roots.iter().filter_map(|root| root.canonicalize().ok());
    if roots.any(|root| real.starts_with(&root) && real != root) {
        Ok(real)
    } else {
        Err(Rejection::new("the file is outside uploads.roots"))
    }
}

#[expect(clippy::needless_pass_by_value, reason = "for map_err")]
fn unreadable(error: std::io::Error) -> Rejection {
    Rejection::new(format_args!("the file cannot be read: {error}"))
}

/// Reads one byte past the limit, which is enough to refuse it.
fn read(path: &Path, settings: &UploadSettings) -> std::result::Result<String, Rejection> {
    let real = confine(path, settings.roots())?;
    // Opening a pipe would wait for ever.
    if !real.is_file() {
        return Err(Rejection::new("the path is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(real)
        .and_then(|file| file.take(settings.max_bytes() + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(BASE64_STANDARD.encode(bytes))
}

impl Grant {
    /// Blocks on the disk.
    pub fn load(self, settings: &UploadSettings) -> std::result::Result<Payload, Rejection> {
        let (name, mime_type, base64) = match self {
            Self::Path(path) => (
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                None,
                read(&path, settings)?,
            ),
            Self::Bytes { name, mime_type, base64 } => (name, mime_type, base64),
        };
        if (base64.trim_end_matches('=').len() * 3 / 4) as u64 > settings.max_bytes() {
            return Err(Rejection::new("the file is over uploads.maxBytes"));
        }
        let guess = || mime_guess::from_path(&name).first_or_octet_stream().to_string();
        Ok(Payload { mime_type: mime_type.unwrap_or_else(guess), name, base64 })
    }
}

/// Where a file is to go.
pub struct UploadTarget {
    pub context: Arc<ScriptContext>,
    receiver: FileReceiver,
}

/// What came of giving a page a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Taken,
    /// It was dropped, but no listener read it.
    Unread,
    /// The target has gone or cannot take it, so the page was given nothing.
    Refused,
}

/// What a function lists in each frame of the tab that answers.
async fn in_each_frame<T>(tab: Tab<'_>, list: impl Fn() -> PageCall<Vec<T>>) -> Vec<(Arc<ScriptContext>, T)> {
    let lists = tab.manager.script_contexts(|frame| frame.tab == tab.id).into_iter().map(|context| {
        let items = timeout(FRAME_TIMEOUT, context.call(list()));
        async move {
            let items = items.await.ok().and_then(Result::ok).unwrap_or_default();
            items.into_iter().map(move |item| (context.clone(), item))
        }
    });
    join_all(lists).await.into_iter().flatten().collect()
}

impl UploadTarget {
    /// What the model has pointed out: a file input that is waiting, the drop zone under the mouse, or
    /// the input that was last clicked. Failing those, the only candidate in the tab.
    pub async fn find(tab: Tab<'_>) -> std::result::Result<Self, Rejection> {
        let is_waiting = tab.get(|tab| tab.input.file_chooser.is_some_and(|chooser| !chooser.served));
        let clicked = Self::last_clicked(tab).await;
        let hovered = if clicked.is_some() && is_waiting.unwrap_or(false) {
            None
        } else {
            timeout(FRAME_TIMEOUT, Self::under_mouse(tab)).await.ok().flatten()
        };
        match hovered.or(clicked) {
            Some(target) => Ok(target),
            None => Self::only_candidate(tab).await,
        }
    }

    async fn under_mouse(tab: Tab<'_>) -> Option<Self> {
        let (context, id) = element_at(tab, tab.get(|tab| tab.input.pointer).ok()??).await?;
        let receiver = context.call(functions::drop_zone_at(id)).await.ok()??;
        Some(Self { context, receiver })
    }

    /// The only file input, or the only visible one. Where there is none, the only drop zone.
    async fn only_candidate(tab: Tab<'_>) -> std::result::Result<Self, Rejection> {
        let inputs = in_each_frame(tab, functions::file_inputs).await;
        let count = inputs.len();
        let mut candidates: Vec<_> = (inputs.into_iter())
            .filter(|(_, (_, visible))| *visible || count == 1)
            .map(|(context, (id, _))| (context, FileReceiver::Input(id)))
            .collect();
        for page_wide in [false, true] {
            if count == 0 && candidates.is_empty() {
                candidates = in_each_frame(tab, || functions::drop_zones(page_wide)).await;
            }
        }
        match <[_; 1]>::try_from(candidates) {
            Ok([(context, receiver)]) => Ok(Self { context, receiver }),
            Err(zones) if count == 0 => Err(Rejection(format!(
                "the page has no usable file input and {} drop zones, and the mouse is over none",
                zones.len()
            ))),
            Err(_) => {
                Err(Rejection(format!("the page has {count} usable file inputs, and none has been clicked")))
            }
        }
    }

    async fn last_clicked(tab: Tab<'_>) -> Option<Self> {
        let chooser = tab.get(|tab| tab.input.file_chooser).ok()??;
        let context = tab.manager.script_context_of(chooser.document)?;
        NodeDiscovery(&context).adopt(vec![(chooser.node, NodeRole::FileChooser)]).await;
        let id = context.call(functions::file_chooser_input(chooser.served)).await.ok()??;
        Some(Self { context, receiver: FileReceiver::Input(id) })
    }

    /// Sends the bytes to our own world, where the page cannot see them yet.
    pub async fn stage(&self, payload: &Payload) -> Result<()> {
        let chunks = payload.base64.as_bytes().chunks(CHUNK_CHARS).enumerate();
        let send = |(index, chunk)| {
            self.context.call(functions::add_file_chunk(index, str::from_utf8(chunk).unwrap_or_default()))
        };
        try_join_all(chunks.map(send)).await.map(drop)
    }

    /// Gives the page the staged file.
    pub async fn fill(&self, tab: Tab<'_>, payload: &Payload) -> Result<Delivery> {
        let (chunks, Payload { name, mime_type, .. }) = (payload.base64.len().div_ceil(CHUNK_CHARS), payload);
        let taken = match self.receiver {
            FileReceiver::Input(id) => self
                .context
                .call(functions::set_input_file(id, chunks, name, mime_type))
                .await?
                .then_some(true),
            FileReceiver::DropZone(id) => {
                self.context.call(functions::drop_file(id, chunks, name, mime_type)).await?
            }
        };
        let Some(taken) = taken else { return Ok(Delivery::Refused) };
        tab.update(|tab| tab.input.file_chooser.iter_mut().for_each(|chooser| chooser.served = true));
        Ok(if taken { Delivery::Taken } else { Delivery::Unread })
    }
}
