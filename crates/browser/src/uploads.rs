//! Turns a grant into a file's bytes, and puts them in a file input.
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
use followspot_page::snapshot::DocumentId;
use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::timeout;

use crate::call::Call;
use crate::error::Result;
use crate::grants::{Setback, UploadSettings};
use crate::tabs::TabId;
use crate::world::World;

/// Of base64, so a multiple of four.
const CHUNK_CHARS: usize = 4 << 20;
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
const CHOOSER_GROUP: &str = "followspot-chooser";

/// The file input that last asked for a file.
#[derive(Debug, Clone, Copy)]
pub struct Chooser {
    document: DocumentId,
    node: i64,
    /// It has had a file, so if it is not in the page now it is done with.
    served: bool,
}

impl Chooser {
    /// Takes a handle on the input: one that a script made and clicked is in no tree, and would be collected.
    pub(crate) fn hold(world: &World, node: i64) -> Self {
        world.session.post_raw("Runtime.releaseObjectGroup", json!({ "objectGroup": CHOOSER_GROUP }));
        world.session.post_raw("DOM.resolveNode", json!({ "backendNodeId": node, "executionContextId": world.context_id, "objectGroup": CHOOSER_GROUP }));
        Self { document: world.document, node, served: false }
    }
}

/// What the application has granted.
#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Grant {
    Path(PathBuf),
    Bytes { name: String, mime_type: Option<String>, base64: String },
}

pub(crate) struct Payload {
    name: String,
    mime_type: String,
    base64: String,
}

/// The real path, if it is strictly inside a root.
fn confine(path: &Path, roots: &[PathBuf]) -> std::result::Result<PathBuf, Setback> {
    // Merely resolving a network path would send the user's credentials there.
    let start = path.as_os_str().as_encoded_bytes().get(..2).unwrap_or_default();
    if matches!(start, [b'/' | b'\\', b'/' | b'\\'])
        || path.components().any(|part| part == Component::ParentDir)
    {
        return Err(Setback::refused("the path holds .. or is a network path"));
    }
    let real = path.canonicalize().map_err(unreadable)?;
    let mut roots = roots.iter().filter_map(|root| root.canonicalize().ok());
    if roots.any(|root| real.starts_with(&root) && real != root) {
        Ok(real)
    } else {
        Err(Setback::refused("the file is outside uploads.roots"))
    }
}

#[expect(clippy::needless_pass_by_value, reason = "for map_err")]
fn unreadable(error: std::io::Error) -> Setback {
    Setback::refused(format_args!("the file cannot be read: {error}"))
}

/// Reads one byte past the limit, which is enough to refuse it.
fn read(path: &Path, settings: &UploadSettings) -> std::result::Result<String, Setback> {
    let real = confine(path, settings.roots())?;
    // Opening a pipe would wait for ever.
    if !real.is_file() {
        return Err(Setback::refused("the path is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(real)
        .and_then(|file| file.take(settings.max_bytes() + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(BASE64_STANDARD.encode(bytes))
}

impl Grant {
    /// Blocks on the disk.
    pub fn load(self, settings: &UploadSettings) -> std::result::Result<Payload, Setback> {
        let (name, mime_type, base64) = match self {
            Self::Path(path) => (
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                None,
                read(&path, settings)?,
            ),
            Self::Bytes { name, mime_type, base64 } => (name, mime_type, base64),
        };
        if (base64.trim_end_matches('=').len() * 3 / 4) as u64 > settings.max_bytes() {
            return Err(Setback::refused("the file is over uploads.maxBytes"));
        }
        let guess = || mime_guess::from_path(&name).first_or_octet_stream().to_string();
        Ok(Payload { mime_type: mime_type.unwrap_or_else(guess), name, base64 })
    }
}

/// A file input, by its id in the page script.
pub(crate) struct Input {
    pub world: Arc<World>,
    id: u32,
}

impl Input {
    /// Sends the bytes to our own world, where the page cannot see them yet.
    pub async fn stage(&self, payload: &Payload) -> Result<()> {
        let chunks = payload.base64.as_bytes().chunks(CHUNK_CHARS).enumerate();
        let send = |(index, chunk)| {
            self.world.call::<IgnoredAny, _>("stageFile", (index, str::from_utf8(chunk).unwrap_or_default()))
        };
        try_join_all(chunks.map(send)).await.map(drop)
    }

    /// Gives the page the staged file. Says whether the input was still there to take it.
    pub async fn fill(&self, payload: &Payload) -> Result<bool> {
        let chunks = payload.base64.len().div_ceil(CHUNK_CHARS);
        self.world.call("giveFile", (self.id, chunks, &payload.name, &payload.mime_type)).await
    }
}

impl Call<'_> {
    async fn chosen_input(&self, tab: TabId) -> Option<Input> {
        let (chooser, world) = {
            let state = self.tracker.state();
            let chooser = state.tab(tab)?.chooser?;
            (chooser, state.frame_of(chooser.document)?.1.clone())
        };
        world.adopt(vec![(chooser.node, "chooser".to_owned())]).await;
        let id = world.call::<Option<u32>, _>("chosenInput", (chooser.served,)).await.ok()??;
        Some(Input { world, id })
    }

    /// The file input last clicked, else the tab's only one, else its only visible one.
    pub(crate) async fn file_input(&self, tab: TabId) -> std::result::Result<Input, Setback> {
        if let Some(input) = self.chosen_input(tab).await {
            return Ok(input);
        }
        let worlds: Vec<_> = (self.tracker.state().frames.values())
            .filter(|frame| frame.tab == tab)
            .filter_map(|frame| frame.world.clone())
            .collect();
        let list =
            |world: &Arc<World>| timeout(FRAME_PATIENCE, world.call::<Vec<(u32, bool)>, _>("fileInputs", ()));
        let lists = join_all(worlds.iter().map(list)).await;
        let mut inputs = Vec::new();
        for (world, list) in worlds.iter().zip(lists) {
            let list = list.ok().and_then(Result::ok).unwrap_or_default();
            inputs
                .extend(list.into_iter().map(|(id, visible)| (Input { world: world.clone(), id }, visible)));
        }
        let count = inputs.len();
        inputs.retain(|(_, visible)| *visible || count == 1);
        match (inputs.pop(), inputs.is_empty()) {
            (Some((only, _)), true) => Ok(only),
            _ => Err(Setback::refused(format_args!(
                "the page has {count} usable file inputs, and none has been clicked"
            ))),
        }
    }

    pub(crate) fn note_upload(&self, tab: TabId) {
        if let Some(chooser) = self.tracker.state().tab_mut(tab).and_then(|tab| tab.chooser.as_mut()) {
            chooser.served = true;
        }
    }
}
