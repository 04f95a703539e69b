//! Between nodes and points of a tab's viewport, through frames. Nothing here scrolls.

use std::sync::Arc;

use followspot_page::input::Point;
use followspot_page::snapshot::NodeId;

use crate::script::{ScriptContext, functions};
use crate::tabs::Tab;

/// The element that the mouse would hit, by its document and its id there.
pub async fn element_at(tab: Tab<'_>, mut point: Point) -> Option<(Arc<ScriptContext>, u32)> {
    let mut context = tab.script_context().await.ok()?;
    loop {
        let element = context.call(functions::element_at_point(point)).await.ok()??;
        let inner = element.frame.and_then(|(id, inside)| {
            Some((tab.manager.script_contexts(|frame| frame.id == id).pop()?, inside))
        });
        match inner {
            Some(inner) => (context, point) = inner,
            None => return Some((context, element.id)),
        }
    }
}

/// Where the mouse reaches a node, unless it is off screen or covered.
pub async fn point_of(tab: Tab<'_>, node: NodeId) -> Option<Point> {
    let context = tab.manager.script_context_of(node.document)?;
    let mut point = context.call(functions::reachable_point(node.id)).await.ok()??;
    let path: Vec<_> = tab.manager.state().frame_path(&context.frame).map(str::to_owned).collect();
    for pair in path.windows(2) {
        let parent = tab.manager.script_context(&pair[1]).await.ok()?;
        point = parent.call(functions::point_from_frame(&pair[0], point)).await.ok()??;
    }
    Some(point)
}
