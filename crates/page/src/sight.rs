//! Whether a person can see a text or a box, and if not, why.
//!
//! Two mistakes are possible, and where the facts cannot tell, the text counts as visible: a
//! picture's pixels are never read, so text of any colour on a picture stays.

use followspot_text::unicode;

use crate::color::Color;
use crate::facts::{Display, Element, Ink, Marks, Paint, Position, Text, View};
use crate::model::{Kind, Page};
use crate::{Rect, shape};

/// The reasons why something cannot be seen; none when it can.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hidden(u8);

impl Hidden {
    pub const NO: Self = Self(0);
    /// `display: none`, or folded away.
    pub const UNRENDERED: Self = Self(1);
    /// `visibility`.
    pub const INVISIBLE: Self = Self(1 << 1);
    pub const TRANSPARENT: Self = Self(1 << 2);
    pub const TINY: Self = Self(1 << 3);
    pub const OFF_SCREEN: Self = Self(1 << 4);
    pub const CLIPPED: Self = Self(1 << 5);
    /// It has the colour of what is behind it.
    pub const BLENDS: Self = Self(1 << 6);

    pub fn is_visible(self) -> bool {
        self == Self::NO
    }

    pub fn has(self, reasons: Self) -> bool {
        self.0 & reasons.0 != 0
    }

    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Drawn, but so that nobody sees it; as opposed to a closed menu, which is not drawn at all.
    pub fn is_disguised(self) -> bool {
        !self.is_visible() && !self.has(Self::UNRENDERED.or(Self::INVISIBLE))
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NO }
    }
}

/// Where something lies, relative to what its pane or the viewport shows now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Above,
    OnScreen,
    Elsewhere,
}

/// `#f0f0f0` on white is just under this.
const MIN_CONTRAST: f32 = 28.0;
const MIN_OPACITY: f32 = 0.055;
/// The smallest font size, line height and window on a text, in pixels.
const MIN_PX: f32 = 4.0;
const MIN_AREA_PER_CHAR: f32 = 2.5;
const MIN_FRAME_PX: f32 = 10.0;
/// A box this far beyond its parent was put there to be out of sight, though it can be scrolled to.
const FAR_PX: f32 = 3000.0;
/// Bounds the search for a backdrop on a page that has many of both texts and pictures.
const MAX_RESCUE_STEPS: usize = 5_000_000;

/// An [`Ink`], parsed.
pub(crate) struct Pen {
    /// The colours that it draws with; `None` when one is a picture or unknown.
    colors: Option<Vec<Color>>,
    hidden: Hidden,
}

impl Pen {
    pub fn new(ink: &Ink) -> Self {
        let relief = ink.relief.as_deref().unwrap_or_default();
        let color = Color::parse(&ink.color).filter(|_| !relief.contains("url("));
        Self {
            colors: color.map(|color| std::iter::once(color).chain(Color::all_in(relief)).collect()),
            hidden: Hidden::INVISIBLE.when(ink.invisible).or(Hidden::TINY.when(ink.size < MIN_PX)),
        }
    }
}

/// The area in which content can be seen, at some scroll position and right now.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    ever: Rect,
    now: Rect,
    clipped: bool,
    screen_bottom: f32,
}

impl Bounds {
    fn cut(self, to: Rect) -> Self {
        Self { ever: self.ever.intersect(to), now: self.now.intersect(to), clipped: true, ..self }
    }

    fn judge(self, rect: Rect) -> (Hidden, Place) {
        let seen = self.ever.intersect(rect);
        let shows = seen.width() >= rect.width().min(MIN_PX) && seen.height() >= rect.height().min(MIN_PX);
        let reason = if self.clipped { Hidden::CLIPPED } else { Hidden::OFF_SCREEN };
        let above = rect.bottom() <= self.now.top() && self.now.top() < self.screen_bottom;
        let place = if above { Place::Above } else { Place::Elsewhere };
        (reason.when(!shows), if self.now.overlaps(rect) { Place::OnScreen } else { place })
    }
}

/// What an element hands down to its content.
#[derive(Debug, Clone)]
pub(crate) struct Sight {
    hidden: Hidden,
    opacity: f32,
    /// The extremes of what is behind; `None` on a picture.
    behind: Option<[Color; 2]>,
    /// The letters are filled with a background.
    lettering: bool,
    flow: Bounds,
    /// An absolute box escapes the clips below its positioned ancestor.
    absolute: Bounds,
    fixed: Bounds,
    /// The nearest box, outside panes and tables, whose content may be as wide as it likes.
    parent: Option<Rect>,
    in_pane: bool,
    frame: Place,
}

fn painted(behind: Option<[Color; 2]>, paint: &Paint) -> Option<[Color; 2]> {
    let mut behind = behind;
    if let Some(css) = &paint.background {
        let color = Color::parse(css)?;
        behind = if color.alpha > 0.95 {
            Some([color; 2])
        } else {
            behind.map(|old| old.map(|at| color.over(at)))
        };
    }
    let Some(image) = &paint.image else { return behind };
    let base = behind.filter(|_| !image.contains("url("))?[0];
    let stops: Vec<_> = Color::all_in(image).map(|stop| stop.over(base)).collect();
    let farthest =
        |from: Color| stops.iter().copied().max_by(|a, b| a.contrast(from).total_cmp(&b.contrast(from)));
    let first = farthest(base)?;
    Some([first, farthest(first)?])
}

impl Sight {
    pub fn of_document(view: &View, owner: Option<&Self>) -> Self {
        let flow = Bounds {
            ever: view.reach,
            now: view.viewport,
            clipped: false,
            screen_bottom: view.viewport.bottom(),
        };
        let canvas = Color::parse(&view.canvas).unwrap_or(Color::WHITE);
        Self {
            hidden: owner.map_or(Hidden::NO, |owner| owner.hidden),
            opacity: owner.map_or(1.0, |owner| owner.opacity),
            // A frame with no background of its own is transparent.
            behind: owner.filter(|_| canvas == Color::WHITE).map_or(Some([canvas; 2]), |owner| owner.behind),
            lettering: false,
            flow,
            absolute: flow,
            fixed: Bounds { ever: view.viewport, ..flow },
            parent: None,
            in_pane: false,
            frame: owner.map_or(Place::OnScreen, |owner| owner.frame),
        }
    }

    pub fn hidden(&self) -> Hidden {
        self.hidden
    }

    pub fn through_frame(&self, (hidden, frame): (Hidden, Place)) -> Self {
        Self { hidden, frame, ..self.clone() }
    }

    fn within_frame(&self, place: Place) -> Place {
        if self.frame == Place::OnScreen { place } else { self.frame }
    }

    fn bounds_of(&self, element: &Element) -> Bounds {
        match element.paint.as_ref().and_then(|paint| paint.position) {
            Some(Position::Absolute) => self.absolute,
            Some(Position::Fixed) => self.fixed,
            _ => self.flow,
        }
    }

    fn is_far(&self, paint: Option<&Paint>, rect: Rect) -> bool {
        let Some(parent) = self.parent.filter(|_| !self.in_pane) else { return false };
        let moved = paint
            .is_some_and(|paint| paint.position == Some(Position::Absolute) || paint.transformed.is_some());
        let screen = self.fixed.now;
        rect.left() > parent.right().max(screen.right()) + FAR_PX
            || (moved && rect.top() > parent.bottom().max(screen.bottom()) + FAR_PX)
    }

    pub fn enter(&self, element: &Element) -> Self {
        let mut inner = Self { flow: self.bounds_of(element), ..self.clone() };
        inner.hidden = inner.hidden.or(Hidden::UNRENDERED.when(element.display == Display::None));
        let Some(rect) = element.rect else { return inner };
        inner.hidden = inner.hidden.or(Hidden::OFF_SCREEN.when(self.is_far(element.paint.as_deref(), rect)));
        if element.display != Display::Inline {
            inner.parent = (&*element.tag != "pre").then_some(rect);
        }
        if let Some(paint) = &element.paint {
            inner.apply(paint, rect);
        }
        inner
    }

    fn apply(&mut self, paint: &Paint, rect: Rect) {
        self.opacity *= paint.opacity.unwrap_or(1.0)
            * paint.filter.as_deref().map_or(1.0, shape::filter_opacity)
            * paint.mask.as_deref().map_or(1.0, shape::mask_opacity);
        self.hidden = (self.hidden)
            .or(Hidden::TRANSPARENT.when(self.opacity < MIN_OPACITY))
            .or(Hidden::CLIPPED.when(paint.averted.is_some()));
        if paint.lettering.is_some() {
            self.lettering = painted(self.behind, paint) != self.behind || self.behind.is_none();
        } else {
            self.behind = painted(self.behind, paint);
        }
        if paint
            .filter
            .as_deref()
            .is_some_and(|filter| filter.contains("invert") || filter.contains("drop-shadow"))
        {
            self.behind = None;
        }

        let clip = paint.clip.as_deref().and_then(|css| shape::clip(css, rect));
        for kept in
            clip.into_iter().chain(paint.clip_path.as_deref().and_then(|css| shape::clip_path(css, rect)))
        {
            (self.flow, self.absolute, self.fixed) =
                (self.flow.cut(kept), self.absolute.cut(kept), self.fixed.cut(kept));
        }
        if let Some((across, down)) = paint.clips {
            let outer = self.flow;
            self.flow.ever = outer.ever.intersect(outer.ever.with_axes(rect, across, down));
            self.flow.now = outer.now.intersect(outer.now.with_axes(rect, across, down));
            self.flow.clipped = true;
            let window = self.flow.ever;
            if let Some(reach) = paint.reach.filter(|_| window.width().min(window.height()) >= MIN_FRAME_PX) {
                self.flow.ever =
                    window.with_axes(reach, reach.width() > rect.width(), reach.height() > rect.height());
                self.in_pane = true;
            }
        }
        if paint.position.is_some() || paint.transformed.is_some() || paint.filter.is_some() {
            self.absolute = self.flow;
        }
    }

    /// The verdict on an element's own box. `inner` is what [`Self::enter`] made of it.
    pub fn judge_box(&self, element: &Element, inner: &Self) -> (Hidden, Place) {
        // A link of bare text is seen only by its text.
        let unmeasured = inner.hidden.or(Hidden::TINY.when(element.href.is_some()));
        let Some(rect) = element.rect else { return (unmeasured, Place::Elsewhere) };
        let least = if element.frame.is_some() { MIN_FRAME_PX } else { 2.0 };
        let shaped =
            element.paint.as_ref().is_some_and(|paint| paint.clip.is_some() || paint.clip_path.is_some());
        let (outside, place) = if shaped { inner.flow } else { self.bounds_of(element) }.judge(rect);
        let hidden = (inner.hidden.or(outside))
            .or(Hidden::TINY.when(rect.width().min(rect.height()) < least))
            .or(Hidden::INVISIBLE.when(element.is(Marks::INVISIBLE)));
        (hidden, self.within_frame(place))
    }

    pub fn judge_text(&self, Text(text, rect, ..): &Text, pen: Option<&Pen>) -> (Hidden, Place) {
        let mut hidden = self.hidden.or(pen.map_or(Hidden::NO, |pen| pen.hidden));
        // White space that is kept as written has no box worth judging.
        let Some(rect) = *rect else { return (hidden, Place::Elsewhere) };
        if rect == Rect::default() && !hidden.has(Hidden::TINY) {
            return (hidden.or(Hidden::UNRENDERED), Place::Elsewhere);
        }
        let (outside, place) = self.flow.judge(rect);
        #[expect(clippy::cast_precision_loss, reason = "a count of characters, to within a rounding")]
        let squeezed = |chars: usize| rect.area() < MIN_AREA_PER_CHAR * chars as f32;
        let tiny = rect.height() < MIN_PX || (squeezed(text.len()) && squeezed(unicode::drawn_chars(text)));
        hidden = hidden
            .or(outside)
            .or(Hidden::TINY.when(tiny))
            .or(Hidden::OFF_SCREEN.when(self.is_far(None, rect)));
        if let Some(pen) = pen.filter(|_| !self.lettering) {
            hidden = hidden.or(Hidden::BLENDS.when(!shows(pen, self.behind, self.opacity)));
        }
        (hidden, self.within_frame(place))
    }
}

fn shows(pen: &Pen, behind: Option<[Color; 2]>, opacity: f32) -> bool {
    let Some(colors) = &pen.colors else { return true };
    colors.iter().any(|color| match behind {
        Some(behind) => {
            behind.iter().any(|&at| color.contrast(at) * opacity.max(MIN_OPACITY) >= MIN_CONTRAST)
        }
        None => color.alpha * opacity >= MIN_OPACITY,
    })
}

/// Whether a form control's value is drawn so that it can be read.
pub(crate) fn value_shows(page: &Page, index: usize, ink: &Ink) -> bool {
    let pen = Pen::new(ink);
    let lineage: Vec<_> = std::iter::once(index).chain(page.ancestors(index)).collect();
    let paints = lineage.iter().rev().filter_map(|&at| page.element(at)?.paint.as_deref());
    let canvas = Color::parse(&page.document_of(index).view.canvas).map(|canvas| [canvas; 2]);
    pen.hidden.is_visible() && shows(&pen, paints.fold(canvas, painted), 1.0)
}

/// Clears the verdict on text that blends with its ancestors, but lies on something else: white
/// letters over a photograph that is their sibling.
pub(crate) fn rescue(page: &mut Page) {
    let suspects: Vec<_> =
        (0..page.nodes.len()).filter(|&at| page.nodes[at].hidden == Hidden::BLENDS).collect();
    if suspects.is_empty() {
        return;
    }
    let backdrops: Vec<_> = (page.elements())
        .filter(|(index, _)| page.nodes[*index].hidden.is_visible())
        .filter_map(|(index, element)| {
            let picture =
                matches!(&*element.tag, "img" | "video" | "canvas" | "image" | "iframe" | "object" | "embed");
            let paint =
                element.paint.as_deref().filter(|paint| paint.background.is_some() || paint.image.is_some());
            let behind = if picture { None } else { painted(Some([Color::WHITE; 2]), paint?) };
            Some((index, element.rect?, behind))
        })
        .collect();
    for suspect in suspects.into_iter().take(MAX_RESCUE_STEPS / backdrops.len().max(1)) {
        let Kind::Text(Text(_, Some(rect), ink, _)) = page.nodes[suspect].kind else { continue };
        let Some(pen) = page.ink_of(suspect, ink).map(Pen::new) else { continue };
        let under = |at: Rect| at.intersect(rect).area() >= rect.area() / 2.0;
        // What lies outside the nearest opaque ancestor is behind that, not behind the text.
        let opaque = page.ancestors(suspect).find(|&at| {
            let Some(element) = page.element(at) else { return false };
            let color = element.paint.as_ref().and_then(|paint| Color::parse(paint.background.as_deref()?));
            color.is_some_and(|color| color.alpha > 0.95) && element.rect.is_some_and(under)
        });
        let within = opaque.map_or(page.document_of(suspect).nodes.clone(), |at| page.subtree(at));
        let lies_on = |&(index, at, behind): &(usize, Rect, Option<[Color; 2]>)| {
            within.contains(&index)
                && under(at)
                && page.nodes[index].document == page.nodes[suspect].document
                && !page.subtree(index).contains(&suspect)
                && shows(&pen, behind, 1.0)
        };
        if backdrops.iter().any(lies_on) {
            page.nodes[suspect].hidden = Hidden::NO;
        }
    }
}
