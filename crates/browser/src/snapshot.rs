//! Walks a tab: its top document, then the frames that each walk came upon.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_page::facts::{Extent, Facts, WalkOptions};
use followspot_page::snapshot::{FrameFacts, NodeId, Page, Snapshot};
use futures_util::future::join_all;
use tokio::time::{Instant, timeout};

use crate::error::{Error, Result};
use crate::navigation::wait_for_page;
use crate::privacy::Privacy;
use crate::progress::retry;
use crate::script::{NodeDiscovery, ScriptContext, functions};
use crate::state::{Navigation, TabId};
use crate::tabs::{Tab, TabManager};

const MAX_FRAMES: usize = 200;
const MAX_FRAME_DEPTH: usize = 10;
/// Closed shadow roots are found a level at a time.
const MAX_ROUNDS: usize = 8;
/// A snapshot that a navigation cuts short is taken again of the next document.
const MAX_ATTEMPTS: u32 = 5;
/// How long a frame gets to answer before the page is read without it.
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);
const STALLED_FRAME_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent options")]
pub struct SnapshotOptions {
    pub walk: WalkOptions,
    /// Nodes to walk whatever the extent, in any frame.
    pub include: Vec<NodeId>,
    /// Also whatever has the focus.
    pub focus: bool,
    /// Looks for new listeners and closed shadow roots too.
    pub discover: bool,
    /// Watches for DOM changes from now on.
    pub watch: bool,
    /// First lets the tasks run that an input has queued.
    pub deferred: bool,
}

impl SnapshotOptions {
    pub fn of(extent: Extent) -> Self {
        Self { walk: WalkOptions { extent, ..WalkOptions::default() }, ..Self::default() }
    }

    /// The viewport, and these nodes wherever they are.
    pub fn viewport_and(include: impl IntoIterator<Item = NodeId>) -> Self {
        Self { include: include.into_iter().collect(), ..Self::of(Extent::Viewport) }
    }
}

/// Walks the tab once, and withholds what is private.
pub async fn take(tab: Tab<'_>, privacy: &Privacy, mut options: SnapshotOptions) -> Result<Snapshot> {
    options.walk.masks = tab.manager.settings.masks().to_vec();
    Ok(privacy.apply(tab, walk(tab.manager, tab.id, &options).await?).await)
}

/// Like [`take`], but of whichever document the tab ends up on.
pub async fn take_when_loaded(
    tab: Tab<'_>,
    privacy: &Privacy,
    options: &SnapshotOptions,
) -> Result<Snapshot> {
    let (started, first) = (Instant::now(), tab.top(|top| top.commits)?);
    let keeps_navigating = || tab.top(|top| top.commits - first >= MAX_ATTEMPTS).unwrap_or(false);
    let is_late = || keeps_navigating() && started.elapsed() > tab.timeouts().loading();
    let attempt = || async {
        wait_for_page(tab).await?;
        take(tab, privacy, options.clone()).await
    };
    match retry(MAX_ATTEMPTS, |error| error.is_transient() && !is_late(), attempt).await {
        Err(error) if error.is_transient() && keeps_navigating() => Err(Error::KeepsNavigating),
        result => result,
    }
}

/// The first command is sent when this is first polled, after any that the caller has sent.
pub async fn walk(manager: &TabManager, tab: TabId, options: &SnapshotOptions) -> Result<Page> {
    fn frames_in(walked: &FrameFacts) -> impl Iterator<Item = String> {
        walked.facts.elements.iter().filter_map(|element| element.frame.as_deref().map(str::to_owned))
    }

    let top = manager.state().top(tab).map(|top| top.id.clone()).ok_or(Error::Interrupted)?;
    let mut top = walk_frame(manager, &*manager.script_context(&top).await?, options).await?;
    if let Some(tab) = manager.state().tab_mut(tab) {
        tab.title.clone_from(&top.facts.info.title);
    }
    // The top document's wait has let the frames' tasks run too, and a sandboxed frame has no timers.
    let options = &SnapshotOptions { deferred: false, ..options.clone() };
    let mut frames = HashMap::new();
    let mut level: Vec<_> = frames_in(&top).collect();
    for depth in 0.. {
        let room = if depth < MAX_FRAME_DEPTH { MAX_FRAMES - frames.len() } else { 0 };
        top.facts.info.truncated |= level.len() > room;
        level.truncate(room);
        if level.is_empty() {
            break;
        }
        let walked = join_all(level.iter().map(|frame| walk_child(manager, frame, options))).await;
        for (frame, walked) in std::mem::take(&mut level).into_iter().zip(walked) {
            level.extend(walked.iter().flat_map(frames_in));
            frames.extend(walked.map(|walked| (frame, walked)));
        }
    }
    Ok(Page::new(top, frames))
}

fn children(manager: &TabManager, frame: &str) -> Vec<String> {
    let state = manager.state();
    state
        .frames()
        .filter(|child| child.parent.as_deref() == Some(frame))
        .map(|child| child.id.clone())
        .collect()
}

/// Makes sure that the page script knows the elements that hold a document's frames.
pub async fn discover_frames(manager: &TabManager, context: &ScriptContext) {
    let discovery = NodeDiscovery(context);
    discovery.adopt(discovery.new_owners(children(manager, &context.frame)).await).await;
}

fn options_for(manager: &TabManager, context: &ScriptContext, options: &SnapshotOptions) -> WalkOptions {
    let (mut walk, state) = (options.walk.clone(), manager.state());
    walk.include.extend(options.focus.then_some(0));
    for node in &options.include {
        if node.document == context.document {
            walk.include.push(node.id);
        } else if let Some(frame) = state.frame_of(node.document) {
            walk.frames.extend(state.frame_path(&frame.id).map(str::to_owned));
        }
    }
    // A frame that is reached with nothing to include lies inside what was asked for.
    if matches!(walk.extent, Extent::Included)
        && walk.include.is_empty()
        && !walk.frames.contains(&context.frame)
    {
        walk.extent = Extent::Whole;
    }
    walk
}

async fn walk_frame(
    manager: &TabManager,
    context: &ScriptContext,
    options: &SnapshotOptions,
) -> Result<FrameFacts> {
    let walk = options_for(manager, context, options);
    let call = |deferred| context.call(functions::walk_facts(&walk, options.watch).deferred(deferred));
    if !options.discover {
        discover_frames(manager, context).await;
        return Ok(FrameFacts { document: context.document, facts: call(options.deferred).await? });
    }
    // A known document seldom has new nodes, so their discovery shares the walk's round trip, and
    // the walk is repeated if there are any. In a new document, discovery comes first.
    let discovery = NodeDiscovery(context);
    let (is_known, owners) = (discovery.has_run(), discovery.new_owners(children(manager, &context.frame)));
    let page_context = manager.state().frame(&context.frame).map(|frame| frame.page_context.clone());
    let document = if walk.skip_controls {
        None
    } else {
        Some(discovery.document_handle(page_context.unwrap_or_default()).await?)
    };
    let mut listeners = document.map(|document| discovery.new_listeners(document));
    let mut nodes = owners.await;
    if let Some(listeners) = listeners.take_if(|_| !is_known) {
        nodes.extend(listeners.await?);
    }
    let mut facts = Facts::default();
    for round in 0..MAX_ROUNDS {
        discovery.adopt(std::mem::take(&mut nodes)).await;
        let (walking, roots) = (call(false), discovery.closed_roots());
        if let Some(listeners) = listeners.take() {
            nodes = listeners.await?;
        }
        facts = match walking.await {
            // A record of a page that has since been left is worth more than none.
            Err(_) if round > 0 && walk.unrendered => break,
            walked => walked?,
        };
        nodes.extend(roots.await);
        if nodes.is_empty() {
            break;
        }
    }
    Ok(FrameFacts { document: context.document, facts })
}

/// A frame that is hung, gone or an error page is left out, and the rest still reads.
async fn walk_child(manager: &TabManager, id: &str, options: &SnapshotOptions) -> Option<FrameFacts> {
    let is_idle = manager.state().frame(id).filter(|frame| !frame.document.is_error_page)?.navigation
        == Navigation::Idle;
    let context = manager.script_contexts(|frame| frame.id == id).pop();
    let is_stalled =
        !is_idle || context.as_ref().is_none_or(|context| context.stalled.load(Ordering::Relaxed));
    let walking = async { walk_frame(manager, &*manager.script_context(id).await?, options).await };
    let walked = timeout(if is_stalled { STALLED_FRAME_TIMEOUT } else { FRAME_TIMEOUT }, walking).await;
    context.inspect(|context| context.stalled.store(walked.is_err(), Ordering::Relaxed));
    walked.ok()?.ok()
}
