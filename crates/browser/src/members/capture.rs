//! `screenshot` and `zoom`, with what is private painted over.

use std::collections::HashMap;
use std::sync::Arc;

use followspot_cdp::protocol::page::{CaptureScreenshotFormat, CaptureScreenshotParams, Viewport};
use followspot_page::facts::Extent;
use followspot_page::snapshot::{DocumentId, Snapshot};
use followspot_page::views;
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::Output;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::options::ImageFormat;
use crate::walk::Pass;
use crate::world::World;

/// A region is captured at twice its size, unless a side would then pass this.
const MAX_ZOOMED_PX: f64 = 2048.0;

#[derive(Deserialize)]
struct Captured {
    data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    css_visual_viewport: Offset,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Offset {
    page_x: f64,
    page_y: f64,
}

/// Takes the paint off again, however the call ends.
struct Masks(Vec<Arc<World>>);

impl Drop for Masks {
    fn drop(&mut self) {
        self.0.iter().for_each(|world| world.post("unmask", ()));
    }
}

/// Paints over what is private. With nothing to paint, there are no masks.
async fn mask(call: &Call<'_>, snapshot: &Snapshot) -> Result<Masks> {
    let selectors = call.tracker.settings.masks();
    let secrets = call.driver.secrets.literals();
    let mut ids: HashMap<DocumentId, Vec<u32>> = HashMap::new();
    // What is in a frame that does not answer cannot be known, so where anything is private, all of it is.
    let careful = !selectors.is_empty() || !secrets.is_empty();
    let silent = snapshot.page.elements().filter(|(index, element)| {
        careful && element.frame.is_some() && snapshot.page.framed(*index).is_none()
    });
    for target in views::nodes_to_mask(snapshot)
        .into_iter()
        .chain(silent.filter_map(|(index, _)| snapshot.page.node_id(index)))
    {
        ids.entry(target.document).or_default().push(target.id);
    }
    let world_of =
        |id| call.tracker.state().frame_of(id).map(|(_, world)| world.clone()).ok_or(Error::Interrupted);
    // Secrets are matched here, so that none is sent to another site's process.
    let searched = snapshot.page.documents.iter().filter(|_| !secrets.is_empty()).map(|document| async {
        let texts: Vec<(u32, String)> = world_of(document.id)?.call("paintedTexts", ()).await?;
        Ok::<_, Error>((document.id, texts))
    });
    for (document, texts) in try_join_all(searched).await? {
        for (id, _) in texts.iter().filter(|(_, text)| secrets.redact(text) != *text) {
            ids.entry(document).or_default().push(*id);
        }
    }
    let documents = snapshot
        .page
        .documents
        .iter()
        .map(|document| document.id)
        .filter(|id| !selectors.is_empty() || ids.contains_key(id));
    let masks = Masks(documents.map(world_of).collect::<Result<_>>()?);
    let box_style = |world: &Arc<World>| {
        let painted = world.call::<IgnoredAny, _>(
            "mask",
            (ids.get(&world.document).cloned().unwrap_or_default(), selectors),
        );
        // A frame in another process draws in its own time, not the capture's.
        let apart = snapshot.page.documents.first().is_some_and(|top| top.id != world.document);
        let world = world.clone();
        async move {
            painted.await?;
            for _ in (0..2).filter(|_| apart) {
                world.call::<IgnoredAny, _>("drawn", ()).await?;
            }
            Ok::<_, Error>(())
        }
    };
    try_join_all(masks.0.iter().map(box_style)).await?;
    Ok(masks)
}

async fn clip(
    call: &Call<'_>,
    session: &followspot_cdp::Session,
    [left, top, right, bottom]: [f64; 4],
) -> Result<Viewport> {
    let size = call.tracker.settings.viewport();
    let (width, height) = (right.min(size.width.into()) - left, bottom.min(size.height.into()) - top);
    if width <= 0.0 || height <= 0.0 {
        #[expect(clippy::cast_precision_loss, reason = "a viewport is at most 8,192 pixels")]
        return Err(Error::Outside { x: left, y: top, width: size.width as f32, height: size.height as f32 });
    }
    let Offset { page_x, page_y } =
        session.send_raw::<Metrics>("Page.getLayoutMetrics", json!({})).await?.css_visual_viewport;
    let scale = if width.max(height) * 2.0 > MAX_ZOOMED_PX { 1.0 } else { 2.0 };
    Ok(Viewport { x: page_x + left, y: page_y + top, width, height, scale })
}

/// Answers with a data URL.
pub(super) async fn capture(call: &Call<'_>, name: Option<&str>, region: Option<[f64; 4]>) -> Result<Output> {
    let tab = call.shown_tab(name)?;
    call.await_load(tab).await?;
    let session = call.session(tab)?;
    let settings = call.tracker.settings.screenshot.clone().unwrap_or_default();
    let (format, subtype) = match settings.format.unwrap_or_default() {
        ImageFormat::Png => (CaptureScreenshotFormat::Png, "png"),
        ImageFormat::Jpeg => (CaptureScreenshotFormat::Jpeg, "jpeg"),
        ImageFormat::Webp => (CaptureScreenshotFormat::Webp, "webp"),
    };
    let params = CaptureScreenshotParams {
        format: Some(format),
        quality: settings.quality.map(i64::from),
        clip: match region {
            Some(region) => Some(clip(call, &session, region).await?),
            None => None,
        },
        optimize_for_speed: Some(true),
        ..CaptureScreenshotParams::default()
    };
    // Most pages have nothing to mask, so the capture starts while that is found out.
    let careful = region.is_some() || !call.tracker.settings.masks().is_empty();
    let hopeful = (!careful).then(|| session.send_as::<Captured>(params.clone()));
    let mut pass = Pass::of(Extent::Viewport);
    pass.walk.text_ids = !call.driver.secrets.literals().is_empty();
    let mut snapshot = call.look_when_loaded(tab, &pass).await?;
    if !pass.walk.text_ids && !call.driver.secrets.literals().is_empty() {
        pass.walk.text_ids = true;
        snapshot = call.look_when_loaded(tab, &pass).await?;
    }
    let masks = mask(call, &snapshot).await?;
    let Captured { data } =
        hopeful.filter(|_| masks.0.is_empty()).unwrap_or_else(|| session.send_as(params)).await?;
    Ok(Output::Text(format!("data:image/{subtype};base64,{data}")))
}
