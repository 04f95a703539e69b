//! Whether a person can see a text or a box, and if not, why.
//!
//! [`Inherited`] carries opacity, clipping and background colours down the tree, and each node is checked
//! against it. Where styles cannot tell, text counts as visible: pixels are never read, so text of any colour
//! on a picture stays.

mod clip;
mod color;

use bitflags::bitflags;
use followspot_text::unicode;

use crate::facts::{BoxStyle, Display, DocumentInfo, Element, ElementFlags, Position, Rect, Text, TextStyle};
pub(crate) use color::Color;

bitflags! {
    /// The reasons why something cannot be seen; none when it can.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Hidden: u8 {
        /// `display: none`, or inside a closed `<details>`.
        const UNRENDERED = 1;
        /// `visibility`.
        const INVISIBLE = 1 << 1;
        const TRANSPARENT = 1 << 2;
        const TINY = 1 << 3;
        const OFF_SCREEN = 1 << 4;
        const CLIPPED = 1 << 5;
        /// Its colour is too close to its background's.
        const LOW_CONTRAST = 1 << 6;
    }
}

impl Hidden {
    pub const VISIBLE: Self = Self::empty();

    pub fn is_visible(self) -> bool {
        self == Self::VISIBLE
    }

    /// Rendered, but not so that a person can see it. A closed menu, by contrast, is not rendered at all.
    pub fn is_disguised(self) -> bool {
        !self.is_visible() && !self.intersects(Self::UNRENDERED | Self::INVISIBLE)
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::VISIBLE }
    }
}

/// Where something lies, relative to what its pane or the viewport shows now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Above,
    OnScreen,
    Elsewhere,
}

/// `#f0f0f0` on white is just under this.
const MIN_CONTRAST: f32 = 28.0;
const MIN_OPACITY: f32 = 0.055;
/// The smallest font size, line height and unclipped part of a text, in pixels.
const MIN_PX: f32 = 4.0;
const MIN_AREA_PER_CHAR: f32 = 2.5;
const MIN_FRAME_PX: f32 = 10.0;
/// A box this far beyond its parent was moved there to hide it, even if it can be scrolled to.
const FAR_PX: f32 = 3000.0;
/// A [`TextStyle`] with its colours parsed.
pub(crate) struct ParsedTextStyle {
    /// The colours that it draws with; `None` when one is a picture or unknown.
    colors: Option<Vec<Color>>,
    pub hidden: Hidden,
}

impl ParsedTextStyle {
    pub fn new(style: &TextStyle) -> Self {
        let effects = style.effects.as_deref().unwrap_or_default();
        let color = Color::parse(&style.color).filter(|_| !effects.contains("url("));
        Self {
            colors: color.map(|color| std::iter::once(color).chain(Color::all_in(effects)).collect()),
            hidden: Hidden::INVISIBLE.when(style.invisible) | Hidden::TINY.when(style.size < MIN_PX),
        }
    }
}

/// The area in which content can be seen, at some scroll position and right now.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    scrollable: Rect,
    current: Rect,
    clipped: bool,
    screen_bottom: f32,
}

impl Bounds {
    fn clip_to(self, to: Rect) -> Self {
        let (scrollable, current) = (self.scrollable.intersect(to), self.current.intersect(to));
        Self { scrollable, current, clipped: true, ..self }
    }

    fn locate(self, rect: Rect) -> (Hidden, Placement) {
        let seen = self.scrollable.intersect(rect);
        let fits = seen.width() >= rect.width().min(MIN_PX) && seen.height() >= rect.height().min(MIN_PX);
        let reason = if self.clipped { Hidden::CLIPPED } else { Hidden::OFF_SCREEN };
        let above = rect.bottom() <= self.current.top() && self.current.top() < self.screen_bottom;
        let placement = if above { Placement::Above } else { Placement::Elsewhere };
        (reason.when(!fits), if self.current.overlaps(rect) { Placement::OnScreen } else { placement })
    }
}

/// The two most different colours behind something; `None` on a picture.
pub(crate) type Backdrop = Option<[Color; 2]>;

/// What an element's content inherits from it and from its ancestors.
#[derive(Debug, Clone)]
pub(crate) struct Inherited {
    pub hidden: Hidden,
    opacity: f32,

    behind: Backdrop,
    /// The letters are filled with a background.
    background_clip_text: bool,
    flow: Bounds,
    /// An absolute box escapes the clips below its positioned ancestor.
    absolute: Bounds,
    fixed: Bounds,
    /// The nearest box, outside panes and tables, whose content may be as wide as it likes.
    parent: Option<Rect>,
    in_pane: bool,
    frame: Placement,
}

/// The backdrop of the content of a box that is drawn on `behind`.
pub(crate) fn paint_over(mut behind: Backdrop, style: &BoxStyle) -> Backdrop {
    if let Some(css) = &style.background {
        let color = Color::parse(css)?;
        behind =
            if color.is_opaque() { Some([color; 2]) } else { behind.map(|old| old.map(|at| color.over(at))) };
    }
    let Some(image) = &style.image else { return behind };
    let base = behind.filter(|_| !image.contains("url("))?[0];
    let stops: Vec<_> = Color::all_in(image).map(|stop| stop.over(base)).collect();
    let farthest =
        |from: Color| stops.iter().copied().max_by(|a, b| a.contrast(from).total_cmp(&b.contrast(from)));
    let first = farthest(base)?;
    Some([first, farthest(first)?])
}

impl Inherited {
    pub fn of_document(info: &DocumentInfo, owner: Option<&Self>) -> Self {
        let (scrollable, current) = (info.scroll_area, info.viewport);
        let flow = Bounds { scrollable, current, clipped: false, screen_bottom: current.bottom() };
        let canvas = Color::parse(&info.canvas).unwrap_or(Color::WHITE);
        Self {
            hidden: owner.map_or(Hidden::VISIBLE, |owner| owner.hidden),
            opacity: owner.map_or(1.0, |owner| owner.opacity),
            // A frame with no background of its own is transparent.
            behind: owner.filter(|_| canvas == Color::WHITE).map_or(Some([canvas; 2]), |owner| owner.behind),
            background_clip_text: false,
            flow,
            absolute: flow,
            fixed: Bounds { scrollable: info.viewport, ..flow },
            parent: None,
            in_pane: false,
            frame: owner.map_or(Placement::OnScreen, |owner| owner.frame),
        }
    }

    pub fn through_frame(&self, (hidden, frame): (Hidden, Placement)) -> Self {
        Self { hidden, frame, ..self.clone() }
    }

    fn within_frame(&self, placement: Placement) -> Placement {
        if self.frame == Placement::OnScreen { placement } else { self.frame }
    }

    fn bounds_of(&self, element: &Element) -> Bounds {
        match element.position() {
            Some(Position::Absolute) => self.absolute,
            Some(Position::Fixed) => self.fixed,
            _ => self.flow,
        }
    }

    fn is_far(&self, style: Option<&BoxStyle>, rect: Rect) -> bool {
        let Some(parent) = self.parent.filter(|_| !self.in_pane) else { return false };
        let moved = style
            .is_some_and(|style| style.position == Some(Position::Absolute) || style.transformed.is_some());
        let screen = self.fixed.current;
        rect.left() > parent.right().max(screen.right()) + FAR_PX
            || (moved && rect.top() > parent.bottom().max(screen.bottom()) + FAR_PX)
    }

    pub fn enter(&self, element: &Element) -> Self {
        let mut inner = Self { flow: self.bounds_of(element), ..self.clone() };
        inner.hidden |= Hidden::UNRENDERED.when(element.display == Display::None);
        let Some(rect) = element.rect else { return inner };
        inner.hidden |= Hidden::OFF_SCREEN.when(self.is_far(element.box_style.as_deref(), rect));
        if element.display != Display::Inline {
            inner.parent = (&*element.tag != "pre").then_some(rect);
        }
        if let Some(style) = &element.box_style {
            inner.apply(style, rect);
        }
        inner
    }

    fn apply(&mut self, style: &BoxStyle, rect: Rect) {
        self.opacity *= style.opacity.unwrap_or(1.0)
            * style.filter.as_deref().map_or(1.0, clip::filter_opacity)
            * style.mask.as_deref().map_or(1.0, clip::mask_opacity);
        self.hidden |= Hidden::TRANSPARENT.when(self.opacity < MIN_OPACITY)
            | Hidden::CLIPPED.when(style.backface_hidden.is_some());
        if style.background_clip_text.is_some() {
            self.background_clip_text =
                paint_over(self.behind, style) != self.behind || self.behind.is_none();
        } else {
            self.behind = paint_over(self.behind, style);
        }
        let filter = style.filter.as_deref().unwrap_or_default();
        if filter.contains("invert") || filter.contains("drop-shadow") {
            self.behind = None;
        }

        let clip = style.clip.as_deref().and_then(|css| clip::clip(css, rect));
        let clip_path = style.clip_path.as_deref().and_then(|css| clip::clip_path(css, rect));
        for kept in clip.into_iter().chain(clip_path) {
            (self.flow, self.absolute, self.fixed) =
                (self.flow.clip_to(kept), self.absolute.clip_to(kept), self.fixed.clip_to(kept));
        }
        if let Some((horizontal, vertical)) = style.overflow_clip {
            let outer = self.flow;
            self.flow.scrollable =
                outer.scrollable.intersect(outer.scrollable.with_axes(rect, horizontal, vertical));
            self.flow.current = outer.current.intersect(outer.current.with_axes(rect, horizontal, vertical));
            self.flow.clipped = true;
            let window = self.flow.scrollable;
            let is_usable = window.width().min(window.height()) >= MIN_FRAME_PX;
            if let Some(area) = style.scroll_area.filter(|_| is_usable) {
                self.flow.scrollable =
                    window.with_axes(area, area.width() > rect.width(), area.height() > rect.height());
                self.in_pane = true;
            }
        }
        if style.position.is_some() || style.transformed.is_some() || style.filter.is_some() {
            self.absolute = self.flow;
        }
    }

    /// The visibility of an element's own box. `inner` is the result of [`Self::enter`] for it.
    pub fn check_box(&self, element: &Element, inner: &Self) -> (Hidden, Placement) {
        // A link that holds only text has no box in the facts, so its text decides.
        let unmeasured = inner.hidden | Hidden::TINY.when(element.href.is_some());
        let Some(rect) = element.rect else { return (unmeasured, Placement::Elsewhere) };
        let least = if element.frame.is_some() { MIN_FRAME_PX } else { 2.0 };
        let shaped =
            element.box_style.as_ref().is_some_and(|style| style.clip.is_some() || style.clip_path.is_some());
        let (outside, placement) = if shaped { inner.flow } else { self.bounds_of(element) }.locate(rect);
        let hidden = inner.hidden
            | outside
            | Hidden::TINY.when(rect.width().min(rect.height()) < least)
            | Hidden::INVISIBLE.when(element.is(ElementFlags::INVISIBLE));
        (hidden, self.within_frame(placement))
    }

    pub fn check_text(&self, node: &Text, style: Option<&ParsedTextStyle>) -> (Hidden, Placement) {
        let mut hidden = self.hidden | style.map_or(Hidden::VISIBLE, |style| style.hidden);
        // Preserved white space is not measured.
        let Some(rect) = node.rect else { return (hidden, Placement::Elsewhere) };
        if rect == Rect::default() && !hidden.intersects(Hidden::TINY) {
            return (hidden | Hidden::UNRENDERED, Placement::Elsewhere);
        }
        let (outside, placement) = self.flow.locate(rect);
        #[expect(clippy::cast_precision_loss, reason = "a count of characters, to within a rounding")]
        let squeezed = |chars: usize| rect.area() < MIN_AREA_PER_CHAR * chars as f32;
        let text = &node.text;
        let tiny = rect.height() < MIN_PX || (squeezed(text.len()) && squeezed(unicode::drawn_chars(text)));
        hidden |= outside | Hidden::TINY.when(tiny) | Hidden::OFF_SCREEN.when(self.is_far(None, rect));
        if let Some(style) = style.filter(|_| !self.background_clip_text) {
            hidden |= Hidden::LOW_CONTRAST.when(!has_contrast(style, self.behind, self.opacity));
        }
        (hidden, self.within_frame(placement))
    }
}

/// Whether text of this style can be read on the backdrop.
pub(crate) fn has_contrast(style: &ParsedTextStyle, behind: Backdrop, opacity: f32) -> bool {
    let Some(colors) = &style.colors else { return true };
    colors.iter().any(|color| match behind {
        Some(behind) => {
            behind.iter().any(|&at| color.contrast(at) * opacity.max(MIN_OPACITY) >= MIN_CONTRAST)
        }
        None => color.alpha * opacity >= MIN_OPACITY,
    })
}
