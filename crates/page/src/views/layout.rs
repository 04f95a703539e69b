//! Where the texts and controls of the viewport are, and which of them an action moved or resized.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::describe::{and_more, describe_node};
use crate::facts::{Element, Position, Rect};
use crate::model_text::reference;
use crate::refs::{RefUse, Refs};
use crate::snapshot::{NodeId, NodeKind, Page, Snapshot};

const MAX_NAMED: usize = 3;
const MAX_GROUPS: usize = 3;
/// When content has changed too, a larger group that moves is only making room for it.
const MAX_MOVED_WITH_CONTENT: usize = 8;

/// What identifies an item in two snapshots. A text has no id, and a page may replace its node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Control(NodeId),
    Text(u64),
}

/// What a node's position and colour depend on.
#[derive(Debug, Clone, Copy, Default)]
struct Context {
    /// The sum of the scroll offsets around it.
    scroll: [i32; 2],
    /// The sum of the offsets by which boxes around it are placed outside the normal flow.
    placement: [i32; 2],
    background: u64,
    /// The box of the SVG image around it, in which everything is placed by coordinates.
    svg: Option<Rect>,
}

#[derive(Debug, Clone, Copy)]
struct Item {
    index: usize,
    rect: [i32; 4],
    context: Context,
    colors: u64,
    /// Bytes of text in it. A control that grows with its label has not been resized.
    bytes: u32,
}

/// The texts and controls on screen.
#[derive(Debug, Default)]
pub(super) struct Layout {
    items: HashMap<Key, Item>,
    /// A hash of the boxes and colours of everything on screen that is known to be painted.
    pub paint: u64,
    /// The scroll offset of each document and pane.
    scrolls: HashMap<NodeId, [i32; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    Moved([i32; 2]),
    Resized { from: [i32; 2], to: [i32; 2] },
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The bound keeps the sums of a page's numbers from overflowing.
#[expect(clippy::cast_possible_truncation, reason = "the page script sends whole pixels")]
pub(super) fn pixels(rect: Rect) -> [i32; 4] {
    [rect.0, rect.1, rect.2, rect.3].map(|side| side.clamp(-1e8, 1e8) as i32)
}

/// How far the top left corner of `inner` is from that of `outer`.
fn offset(inner: Rect, outer: Rect) -> [i32; 2] {
    let (inner, outer) = (pixels(inner), pixels(outer));
    [inner[0] - outer[0], inner[1] - outer[1]]
}

fn add(a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
    [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1])]
}

/// Whether its position is set by coordinates or a transform, and not by the content before it.
pub(super) fn is_placed(element: &Element) -> bool {
    matches!(element.position(), Some(Position::Absolute | Position::Fixed))
        || element.box_style.as_ref().is_some_and(|style| style.transformed.is_some())
}

fn paint_of(element: &Element) -> Option<u64> {
    let style = element.box_style.as_deref();
    let fill = style.filter(|style| style.background.is_some() || style.image.is_some());
    let effects = style.map(|style| (style.opacity.map(f32::to_bits), &style.filter));
    let effects = effects.filter(|effects| *effects != (None, &None));
    let is_painted = fill.is_some() || effects.is_some() || matches!(&*element.tag, "img" | "svg" | "path");
    is_painted.then(|| hash((fill.map(|style| (&style.background, &style.image)), effects)))
}

impl Layout {
    pub fn new(snapshot: &Snapshot) -> Self {
        let (page, mut layout) = (&snapshot.page, Self::default());
        let (mut paint, mut repeated) = (DefaultHasher::new(), HashSet::new());
        // A secret may span several texts, none of which would be redacted by itself.
        let shows_secret = snapshot.has_secrets() && {
            let text = snapshot.raw_text(page.all(), |_| true);
            snapshot.redacted(&text) != text
        };
        let mut contexts: Vec<Context> = Vec::with_capacity(page.nodes.len());
        for (index, node) in page.nodes.iter().enumerate() {
            let (context, inner) = layout.enter(page, index, &contexts);
            contexts.push(inner);
            if !node.on_screen() || !page.is_visible(index) || snapshot.is_blocked(index) {
                continue;
            }
            let (key, rect, colors) = match &node.kind {
                NodeKind::Element(element) => {
                    let id = page.node_id(index).filter(|_| snapshot.role(index).is_some());
                    (id.map(Key::Control), element.rect, paint_of(element))
                }
                NodeKind::Text(text) => {
                    let color = page.text_style(index, text.style).map(|style| &style.color);
                    let is_named =
                        !shows_secret && !snapshot.is_private(index) && !text.text.trim().is_empty();
                    let key = Key::Text(hash((page.document_of(index).id, &text.text)));
                    (is_named.then_some(key), text.rect, Some(hash((color, context.background))))
                }
                _ => continue,
            };
            let Some(rect) = rect.map(pixels) else { continue };
            if let Some(colors) = colors {
                (rect, colors).hash(&mut paint);
            }
            let (colors, bytes) = (colors.unwrap_or(0), snapshot.stats[index].bytes);
            let item = Item { index, rect, context, colors, bytes };
            repeated.extend(key.filter(|key| layout.items.insert(*key, item).is_some()));
        }
        layout.items.retain(|key, _| !repeated.contains(key));
        Self { paint: paint.finish(), ..layout }
    }

    /// The context of a node's own box, and that of its content.
    fn enter(&mut self, page: &Page, index: usize, contexts: &[Context]) -> (Context, Context) {
        let (parent, document) = (page.ancestors(index).next(), page.document_of(index));
        let mut own = parent.map(|parent| contexts[parent]).unwrap_or_default();
        let is_root = parent.is_none_or(|parent| page.document_of(parent).id != document.id);
        if is_root {
            let scroll = offset(document.info.viewport, document.info.scroll_area);
            self.scrolls.insert(NodeId { document: document.id, id: 0 }, scroll);
            own.scroll = add(own.scroll, scroll);
        }
        let Some((element, rect)) = page.element(index).and_then(|element| Some((element, element.rect?)))
        else {
            return (own, own);
        };
        if let Some(svg) = own.svg {
            own.placement = add(own.placement, offset(rect, svg));
        } else if is_placed(element) {
            let outer = page.ancestor_elements(index).find_map(|outer| outer.rect);
            own.placement = add(own.placement, offset(rect, outer.unwrap_or_default()));
        }
        own.background = element.background().map_or(own.background, hash);
        let scroll = element.scroll_area().map(|area| offset(rect, area));
        self.scrolls.extend(page.node_id(index).zip(scroll));
        let svg = own.svg.or((&*element.tag == "svg").then_some(rect));
        (own, Context { scroll: add(own.scroll, scroll.unwrap_or_default()), svg, ..own })
    }

    pub fn has_scrolled(&self, before: &Self) -> bool {
        self.scrolls.iter().any(|(id, now)| before.scrolls.get(id).is_some_and(|was| was != now))
    }

    /// The items that both layouts have, as they are and as they were, in document order.
    fn shared<'a>(&'a self, before: &'a Self) -> Vec<(Key, &'a Item, &'a Item)> {
        let pairs = self.items.iter().filter_map(|(key, now)| Some((*key, now, before.items.get(key)?)));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable_by_key(|(_, now, _)| now.index);
        pairs
    }

    /// A line for each way in which items have moved or been resized. Scrolling moves nothing, and with
    /// `new_content`, neither does the normal flow.
    pub fn motions(
        &self,
        before: &Self,
        new_content: bool,
        snapshot: &Snapshot,
        refs: &mut Refs,
    ) -> Vec<String> {
        let mut groups: Vec<(Motion, Vec<usize>)> = Vec::new();
        let (mut old_tops, mut new_tops, mut only_vertical) = (HashSet::new(), HashSet::new(), true);
        // Where the last control that was listed ends. Its text goes along with it.
        let mut listed_until = 0;
        for (key, now, was) in self.shared(before) {
            let (from, to) = ([was.rect[2], was.rect[3]], [now.rect[2], now.rect[3]]);
            let by = [now.rect[0] - was.rect[0], now.rect[1] - was.rect[1]];
            let is_control = matches!(key, Key::Control(_));
            let motion =
                if now.context.scroll != was.context.scroll || (!is_control && now.index < listed_until) {
                    continue;
                } else if from != to {
                    let is_own_size = !new_content || snapshot.page.element(now.index).is_some_and(is_placed);
                    if !is_control || now.bytes != was.bytes || !is_own_size {
                        continue;
                    }
                    Motion::Resized { from, to }
                } else if by != [0, 0] && (!new_content || now.context.placement != was.context.placement) {
                    old_tops.insert(was.rect[1]);
                    new_tops.insert(now.rect[1]);
                    only_vertical &= by[0] == 0;
                    Motion::Moved(by)
                } else {
                    continue;
                };
            listed_until = listed_until.max(snapshot.page.subtree(now.index).end);
            match groups.iter_mut().find(|(known, _)| *known == motion) {
                Some((_, members)) => members.push(now.index),
                None => groups.push((motion, vec![now.index])),
            }
        }
        // Rows that have swapped places are in the outline's report, in their new order.
        let is_sorted = only_vertical && !old_tops.is_empty() && old_tops == new_tops;
        if new_content {
            groups.retain(|(_, members)| !is_sorted && members.len() <= MAX_MOVED_WITH_CONTENT);
            if groups.len() > MAX_GROUPS {
                return Vec::new();
            }
        }
        // What was dragged is among the few, and what gave way to it among the many.
        groups
            .sort_by_key(|(motion, members)| (matches!(motion, Motion::Moved(_)), members.len() > MAX_NAMED));
        let others: usize =
            groups.drain(groups.len().min(MAX_GROUPS)..).map(|(_, members)| members.len()).sum();
        let lines = groups.into_iter().map(|(motion, members)| {
            let lead = match motion {
                Motion::Moved(by) => format!("Moved {}", distance(by)),
                Motion::Resized { from, to } => {
                    format!("Resized from {}×{} to {}×{} px", from[0], from[1], to[0], to[1])
                }
            };
            format!("{lead}: {}", names(members, snapshot, refs))
        });
        lines.chain((others > 0).then(|| format!("{others} more moved or changed size."))).collect()
    }

    /// The names of the items whose colours have changed.
    pub fn recolored(&self, before: &Self, snapshot: &Snapshot, refs: &mut Refs) -> Option<String> {
        let changed = self.shared(before).into_iter().filter(|(_, now, was)| now.colors != was.colors);
        let mut indexes: Vec<_> = changed.map(|(_, now, _)| snapshot.enclosing(now.index)).collect();
        indexes.sort_unstable();
        indexes.dedup();
        (!indexes.is_empty()).then(|| names(indexes, snapshot, refs))
    }
}

/// `30 px right and 8 px up`.
fn distance([x, y]: [i32; 2]) -> String {
    let parts = [(x, if x < 0 { "left" } else { "right" }), (y, if y < 0 { "up" } else { "down" })];
    let parts = parts.iter().filter(|(by, _)| *by != 0).map(|(by, way)| format!("{} px {way}", by.abs()));
    parts.collect::<Vec<_>>().join(" and ")
}

/// A node in a few words, with its ref if it is a control.
pub(super) fn name(index: usize, snapshot: &Snapshot, refs: &mut Refs) -> String {
    let id = snapshot.page.node_id(index).filter(|_| snapshot.role(index).is_some());
    let ref_id = id.map(|id| reference(refs.assign(id, RefUse::Action)) + " ");
    ref_id.unwrap_or_default() + &describe_node(snapshot, index)
}

/// The first few nodes, with those that show text before those that do not.
fn names(mut indexes: Vec<usize>, snapshot: &Snapshot, refs: &mut Refs) -> String {
    indexes.sort_by_key(|&index| snapshot.stats[index].bytes == 0);
    let named: Vec<_> = indexes.iter().take(MAX_NAMED).map(|&index| name(index, snapshot, refs)).collect();
    named.join("; ") + &and_more(indexes.len() - named.len(), "")
}
