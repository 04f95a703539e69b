//! `screenshot` and `zoom`, with what is private masked.

use std::collections::HashMap;
use std::sync::Arc;

use followspot_browser::Error as BrowserError;
use followspot_browser::navigation::wait_for_load;
use followspot_browser::options::ImageFormat;
use followspot_browser::script::{ScriptContext, functions};
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::tabs::Tab;
use followspot_cdp::protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport,
};
use followspot_page::facts::Extent;
use followspot_page::input::Point;
use followspot_page::snapshot::{DocumentId, Snapshot};
use followspot_page::views::nodes_to_mask;
use futures_util::future::try_join_all;

use crate::call::Call;
use crate::outcome::{Error, Output, Result};

/// A region is captured at twice its size, unless a side would then pass this.
const MAX_ZOOMED_PX: f64 = 2048.0;

/// Removes the masks again, however the call ends.
struct Masks(Vec<Arc<ScriptContext>>);

impl Drop for Masks {
    fn drop(&mut self) {
        self.0.iter().for_each(|context| context.post(functions::unmask()));
    }
}

/// Paints over what is private. With nothing to paint, there are no masks.
async fn mask(call: &Call<'_>, snapshot: &Snapshot) -> Result<Masks> {
    let (page, selectors, secrets) =
        (&snapshot.page, call.driver.tabs.settings.masks(), call.driver.privacy.secrets.literals());
    let mut ids: HashMap<DocumentId, Vec<u32>> = HashMap::new();
    // What is in a frame that does not answer cannot be known, so where anything is private, all of it is.
    let has_private = !selectors.is_empty() || !secrets.is_empty();
    let silent = page
        .elements()
        .filter(|(index, element)| has_private && element.frame.is_some() && page.framed(*index).is_none());
    for node in nodes_to_mask(snapshot).into_iter().chain(silent.filter_map(|(index, _)| page.node_id(index)))
    {
        ids.entry(node.document).or_default().push(node.id);
    }
    let context_of =
        |document| call.driver.tabs.script_context_of(document).ok_or(Error::from(BrowserError::Interrupted));
    // Secrets are matched here, so that none is sent to another site's process.
    let painted = page.documents.iter().filter(|_| !secrets.is_empty()).map(|document| async {
        Ok::<_, Error>((document.id, context_of(document.id)?.call(functions::painted_texts()).await?))
    });
    for (document, texts) in try_join_all(painted).await? {
        for (id, _) in texts.iter().filter(|(_, text)| secrets.redact(text) != *text) {
            ids.entry(document).or_default().push(*id);
        }
    }
    let documents = page
        .documents
        .iter()
        .map(|document| document.id)
        .filter(|id| !selectors.is_empty() || ids.contains_key(id));
    let masks = Masks(documents.map(context_of).collect::<Result<_>>()?);
    let paint = masks.0.iter().map(|context| async {
        context
            .call(functions::mask(ids.get(&context.document).map_or(&[], Vec::as_slice), selectors))
            .await?;
        // A frame in another process draws in its own time, not the capture's.
        for _ in (0..2).filter(|_| page.documents.first().is_some_and(|top| top.id != context.document)) {
            context.call(functions::next_frame()).await?;
        }
        Ok::<_, Error>(())
    });
    try_join_all(paint).await?;
    Ok(masks)
}

async fn clip(tab: Tab<'_>, [x, y, right, bottom]: [f64; 4]) -> Result<Viewport> {
    let size = tab.manager.settings.viewport();
    let (width, height) = (right.min(size.width.into()) - x, bottom.min(size.height.into()) - y);
    if width <= 0.0 || height <= 0.0 {
        return Err(Error::OutsideViewport {
            point: Point { x, y },
            width: size.width.into(),
            height: size.height.into(),
        });
    }
    let scrolled = tab.session()?.send(GetLayoutMetricsParams {}).await?.css_visual_viewport;
    let scale = if width.max(height) * 2.0 > MAX_ZOOMED_PX { 1.0 } else { 2.0 };
    Ok(Viewport { x: scrolled.page_x + x, y: scrolled.page_y + y, width, height, scale })
}

/// Answers with a data URL.
pub async fn screenshot(call: &Call<'_>, region: Option<[f64; 4]>) -> Result<Output> {
    let tab = call.front_tab()?;
    wait_for_load(tab).await?;
    let (session, settings) = (tab.session()?, tab.manager.settings.screenshot.clone().unwrap_or_default());
    let format = match settings.format.unwrap_or_default() {
        ImageFormat::Png => CaptureScreenshotFormat::Png,
        ImageFormat::Jpeg => CaptureScreenshotFormat::Jpeg,
        ImageFormat::Webp => CaptureScreenshotFormat::Webp,
    };
    let command = CaptureScreenshotParams {
        format: Some(format.clone()),
        quality: settings.quality.map(i64::from),
        clip: match region {
            Some(region) => Some(clip(tab, region).await?),
            None => None,
        },
        optimize_for_speed: Some(true),
        ..CaptureScreenshotParams::default()
    };
    // Most pages have nothing to mask, so the capture starts while that is found out.
    let early =
        (region.is_none() && tab.manager.settings.masks().is_empty()).then(|| session.send(command.clone()));
    let has_secrets = || !call.driver.privacy.secrets.literals().is_empty();
    let mut options = SnapshotOptions::of(Extent::Viewport);
    options.walk.text_ids = has_secrets();
    let mut snapshot = call.snapshot_when_loaded(tab, &options).await?;
    if !options.walk.text_ids && has_secrets() {
        options.walk.text_ids = true;
        snapshot = call.snapshot_when_loaded(tab, &options).await?;
    }
    let masks = mask(call, &snapshot).await?;
    let data = early.filter(|_| masks.0.is_empty()).unwrap_or_else(|| session.send(command)).await?.data;
    Ok(Output::Text(format!("data:image/{};base64,{}", format.as_ref(), String::from(data))))
}
