//! Walks a tab: its top document, then the frames that each walk came upon.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use followspot_page::facts::{Extent, Facts, WalkOptions};
use followspot_page::snapshot::{FrameFacts, NodeId, Page};
use futures_util::future::join_all;
use serde_json::json;
use tokio::time::timeout;

use crate::error::{Error, Result};
use crate::tabs::TabId;
use crate::tracker::Tracker;
use crate::world::World;

const MAX_FRAMES: usize = 200;
const MAX_FRAME_DEPTH: usize = 10;
/// Closed shadow roots are found a level at a time.
const MAX_ROUNDS: usize = 8;
/// How long a frame gets to answer before the page is read without it.
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
const STALLED_PATIENCE: Duration = Duration::from_millis(250);

/// One walk of a tab.
#[derive(Debug, Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Pass {
    pub walk: WalkOptions,
    /// Nodes to walk whatever the extent, in any frame.
    pub include: Vec<NodeId>,
    /// Also whatever has the focus.
    pub focus: bool,
    /// Looks for new listeners and closed shadow roots too.
    pub survey: bool,
    /// Watches for changes from now on.
    pub begin: bool,
    /// First lets the tasks run that an input has queued.
    pub later: bool,
}

impl Pass {
    pub fn of(extent: Extent) -> Self {
        Self { walk: WalkOptions { extent, ..WalkOptions::default() }, ..Self::default() }
    }
}

/// Counts work of ours that may keep a page's thread busy, so that it is not taken for a hang.
pub(crate) struct OwnWork<'a>(&'a AtomicUsize);

impl Drop for OwnWork<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Tracker {
    pub(crate) fn own_work(&self) -> OwnWork<'_> {
        self.own_work.fetch_add(1, Ordering::Relaxed);
        OwnWork(&self.own_work)
    }

    /// The world of a frame's document. An empty document that no script has touched gets it only now.
    pub(crate) async fn world(&self, frame: &str) -> Result<Arc<World>> {
        let (world, session) = {
            let state = self.state();
            let known =
                state.frames.get(frame).ok_or(if state.gone { Error::Gone } else { Error::Interrupted })?;
            (known.world.clone(), known.session.clone())
        };
        if let Some(world) = world {
            return Ok(world);
        }
        let params = json!({ "frameId": frame, "worldName": self.world_name });
        session.send_raw::<serde::de::IgnoredAny>("Page.createIsolatedWorld", params).await?;
        let world =
            self.state().frames.get(frame).and_then(|frame| frame.world.clone()).ok_or(Error::Interrupted)?;
        session.post_raw(
            "Runtime.evaluate",
            json!({ "expression": &*self.script, "uniqueContextId": world.unique_id }),
        );
        Ok(world)
    }

    pub(crate) async fn top_world(&self, tab: TabId) -> Result<Arc<World>> {
        let frame = self.state().tab(tab).map(|tab| tab.target.clone()).ok_or(Error::Interrupted)?;
        self.world(&frame).await
    }

    fn children(&self, frame: &str) -> Vec<String> {
        let state = self.state();
        let children = state.frames.iter().filter(|(_, child)| child.parent.as_deref() == Some(frame));
        children.map(|(id, _)| id.clone()).collect()
    }

    /// Makes sure that the page script knows the elements of a document's frames.
    pub(crate) async fn adopt_frames(&self, world: &World) {
        world.adopt(world.new_owners(self.children(&world.frame)).await).await;
    }

    fn walk_for(&self, world: &World, pass: &Pass) -> WalkOptions {
        let mut walk = pass.walk.clone();
        walk.include.extend(pass.focus.then_some(0));
        let state = self.state();
        for target in &pass.include {
            if target.document == world.document {
                walk.include.push(target.id);
            } else if let Some((_, inner)) = state.frame_of(target.document) {
                walk.frames.extend(state.lineage(&inner.frame).map(str::to_owned));
            }
        }
        // A frame that is reached with nothing to include lies inside what was asked for.
        if matches!(walk.extent, Extent::Included)
            && walk.include.is_empty()
            && !walk.frames.contains(&world.frame)
        {
            walk.extent = Extent::Whole;
        }
        walk
    }

    async fn walk_frame(&self, world: &World, pass: &Pass) -> Result<FrameFacts> {
        let walk = self.walk_for(world, pass);
        let walked = |facts| FrameFacts { document: world.document, facts };
        if !pass.survey {
            self.adopt_frames(world).await;
            return world.walk(&walk, pass.begin, pass.later).await.map(walked);
        }
        // A known document seldom has news, so its survey shares the walk's round trip, and the
        // walk is made again if there was any. A new one is surveyed first.
        let known = world.is_surveyed();
        let owners = world.new_owners(self.children(&world.frame));
        let page_context =
            self.state().frames.get(&world.frame).map(|frame| frame.page_context.clone()).unwrap_or_default();
        // Nothing is clicked in a page that is only read for its content.
        let handle =
            if walk.skip_controls { None } else { Some(world.document_handle(&page_context).await?) };
        let mut listeners = handle.map(|handle| world.new_listeners(&handle));
        let mut findings = owners.await;
        if let Some(listeners) = listeners.take_if(|_| !known) {
            findings.extend(listeners.await?);
        }
        let mut facts = Facts::default();
        for round in 0..MAX_ROUNDS {
            world.adopt(std::mem::take(&mut findings)).await;
            let (walking, roots) = (world.walk(&walk, pass.begin, false), world.closed_roots());
            if let Some(listeners) = listeners.take() {
                findings = listeners.await?;
            }
            facts = match walking.await {
                // A record of a page that has since been left is worth more than none.
                Err(_) if round > 0 && walk.unrendered => break,
                walked => walked?,
            };
            findings.extend(roots.await);
            if findings.is_empty() {
                break;
            }
        }
        Ok(walked(facts))
    }

    /// A frame that is hung, gone or an error page is left out, and the rest still reads.
    async fn walk_child(&self, frame: &str, pass: &Pass) -> Option<FrameFacts> {
        let (world, loading) = {
            let state = self.state();
            let known = state.frames.get(frame).filter(|frame| !frame.is_error_page)?;
            (known.world.clone(), known.navigation != crate::tabs::Navigation::Idle)
        };
        let stalled = loading || world.as_ref().is_none_or(|world| world.stalled.load(Ordering::Relaxed));
        let walking = async { self.walk_frame(&*self.world(frame).await?, pass).await };
        let walked = timeout(if stalled { STALLED_PATIENCE } else { FRAME_PATIENCE }, walking).await;
        if let Some(world) = world {
            world.stalled.store(walked.is_err(), Ordering::Relaxed);
        }
        walked.ok()?.ok()
    }

    /// The first command is sent when this is first polled, after any that the caller has sent.
    pub(crate) async fn walk(&self, tab: TabId, pass: &Pass) -> Result<Page> {
        fn frames_in(walked: &FrameFacts) -> impl Iterator<Item = String> {
            walked.facts.elements.iter().filter_map(|element| element.frame.as_deref().map(str::to_owned))
        }
        let mut top = self.walk_frame(&*self.top_world(tab).await?, pass).await?;
        if let Some(tab) = self.state().tab_mut(tab) {
            tab.title.clone_from(&top.facts.info.title);
        }
        // The top document's wait has let the frames' tasks run too, and a sandboxed frame has no timers.
        let pass = &Pass { later: false, ..pass.clone() };
        let mut frames = HashMap::new();
        let mut wave: Vec<_> = frames_in(&top).collect();
        for depth in 0.. {
            let room = if depth < MAX_FRAME_DEPTH { MAX_FRAMES - frames.len() } else { 0 };
            top.facts.info.truncated |= wave.len() > room;
            wave.truncate(room);
            if wave.is_empty() {
                break;
            }
            let walked = join_all(wave.iter().map(|frame| self.walk_child(frame, pass))).await;
            for (frame, walked) in std::mem::take(&mut wave).into_iter().zip(walked) {
                wave.extend(walked.iter().flat_map(frames_in));
                frames.extend(walked.map(|walked| (frame, walked)));
            }
        }
        Ok(Page::new(top, frames))
    }
}
