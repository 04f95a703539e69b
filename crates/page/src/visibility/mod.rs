//! Whether a person can see a text or a box, and if not, why.
//!
//! Two mistakes are possible, and where the facts cannot tell, the text counts as visible: a
//! picture's pixels are never read, so text of any colour on a picture stays.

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
        /// `display: none`, or folded away.
        const UNRENDERED = 1;
        /// `visibility`.
        const INVISIBLE = 1 << 1;
        const TRANSPARENT = 1 << 2;
        const TINY = 1 << 3;
        const OFF_SCREEN = 1 << 4;
        const CLIPPED = 1 << 5;
        /// It has the colour of what is behind it.
        const LOW_CONTRAST = 1 << 6;
    }
}

impl Hidden {
    pub const VISIBLE: Self = Self::empty();

    pub fn is_visible(self) -> bool {
        self == Self::VISIBLE
    }

    /// Drawn, but so that nobody sees it; as opposed to a closed menu, which is not drawn at all.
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
/// The smallest font size, line height and window on a text, in pixels.
const MIN_PX: f32 = 4.0;
const MIN_AREA_PER_CHAR: f32 = 2.5;
const MIN_FRAME_PX: f32 = 10.0;
/// A box this far beyond its parent was put there to be out of sight, though it can be scrolled to.
const FAR_PX: f32 = 3000.0;
/// An [`TextStyle`], parsed.
pub(crate) struct ParsedTextStyle {
    /// The colours that it draws with; `None` when one is a picture or unknown.
    colors: Option<Vec<Color>>,
    pub hidden: Hidden,
}

impl ParsedTextStyle {
    pub fn new(text_style: &TextStyle) -> Self {
        let effects = text_style.effects.as_deref().unwrap_or_default();
        let color = Color::parse(&text_style.color).filter(|_| !effects.contains("url("));
        Self {
            colors: color.map(|color| std::iter::once(color).chain(Color::all_in(effects)).collect()),
            hidden: Hidden::INVISIBLE.when(text_style.invisible)
                | Hidden::TINY.when(text_style.size < MIN_PX),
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

    fn judge(self, rect: Rect) -> (Hidden, Placement) {
        let seen = self.ever.intersect(rect);
        let shows = seen.width() >= rect.width().min(MIN_PX) && seen.height() >= rect.height().min(MIN_PX);
        let reason = if self.clipped { Hidden::CLIPPED } else { Hidden::OFF_SCREEN };
        let above = rect.bottom() <= self.now.top() && self.now.top() < self.screen_bottom;
        let placement = if above { Placement::Above } else { Placement::Elsewhere };
        (reason.when(!shows), if self.now.overlaps(rect) { Placement::OnScreen } else { placement })
    }
}

/// What an element hands down to its content.
#[derive(Debug, Clone)]
pub(crate) struct Inherited {
    hidden: Hidden,
    opacity: f32,
    /// The extremes of what is behind; `None` on a picture.
    behind: Option<[Color; 2]>,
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

pub(crate) fn painted(behind: Option<[Color; 2]>, box_style: &BoxStyle) -> Option<[Color; 2]> {
    let mut behind = behind;
    if let Some(css) = &box_style.background {
        let color = Color::parse(css)?;
        behind = if color.alpha > 0.95 {
            Some([color; 2])
        } else {
            behind.map(|old| old.map(|at| color.over(at)))
        };
    }
    let Some(image) = &box_style.image else { return behind };
    let base = behind.filter(|_| !image.contains("url("))?[0];
    let stops: Vec<_> = Color::all_in(image).map(|stop| stop.over(base)).collect();
    let farthest =
        |from: Color| stops.iter().copied().max_by(|a, b| a.contrast(from).total_cmp(&b.contrast(from)));
    let first = farthest(base)?;
    Some([first, farthest(first)?])
}

impl Inherited {
    pub fn of_document(info: &DocumentInfo, owner: Option<&Self>) -> Self {
        let flow = Bounds {
            ever: info.scroll_area,
            now: info.viewport,
            clipped: false,
            screen_bottom: info.viewport.bottom(),
        };
        let canvas = Color::parse(&info.canvas).unwrap_or(Color::WHITE);
        Self {
            hidden: owner.map_or(Hidden::VISIBLE, |owner| owner.hidden),
            opacity: owner.map_or(1.0, |owner| owner.opacity),
            // A frame with no background of its own is transparent.
            behind: owner.filter(|_| canvas == Color::WHITE).map_or(Some([canvas; 2]), |owner| owner.behind),
            background_clip_text: false,
            flow,
            absolute: flow,
            fixed: Bounds { ever: info.viewport, ..flow },
            parent: None,
            in_pane: false,
            frame: owner.map_or(Placement::OnScreen, |owner| owner.frame),
        }
    }

    pub fn hidden(&self) -> Hidden {
        self.hidden
    }

    pub fn through_frame(&self, (hidden, frame): (Hidden, Placement)) -> Self {
        Self { hidden, frame, ..self.clone() }
    }

    fn within_frame(&self, placement: Placement) -> Placement {
        if self.frame == Placement::OnScreen { placement } else { self.frame }
    }

    fn bounds_of(&self, element: &Element) -> Bounds {
        match element.box_style.as_ref().and_then(|box_style| box_style.position) {
            Some(Position::Absolute) => self.absolute,
            Some(Position::Fixed) => self.fixed,
            _ => self.flow,
        }
    }

    fn is_far(&self, box_style: Option<&BoxStyle>, rect: Rect) -> bool {
        let Some(parent) = self.parent.filter(|_| !self.in_pane) else { return false };
        let moved = box_style.is_some_and(|box_style| {
            box_style.position == Some(Position::Absolute) || box_style.transformed.is_some()
        });
        let screen = self.fixed.now;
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
        if let Some(box_style) = &element.box_style {
            inner.apply(box_style, rect);
        }
        inner
    }

    fn apply(&mut self, box_style: &BoxStyle, rect: Rect) {
        self.opacity *= box_style.opacity.unwrap_or(1.0)
            * box_style.filter.as_deref().map_or(1.0, clip::filter_opacity)
            * box_style.mask.as_deref().map_or(1.0, clip::mask_opacity);
        self.hidden |= Hidden::TRANSPARENT.when(self.opacity < MIN_OPACITY)
            | Hidden::CLIPPED.when(box_style.backface_hidden.is_some());
        if box_style.background_clip_text.is_some() {
            self.background_clip_text =
                painted(self.behind, box_style) != self.behind || self.behind.is_none();
        } else {
            self.behind = painted(self.behind, box_style);
        }
        if box_style
            .filter
            .as_deref()
            .is_some_and(|filter| filter.contains("invert") || filter.contains("drop-shadow"))
        {
            self.behind = None;
        }

        let clip = box_style.clip.as_deref().and_then(|css| clip::clip(css, rect));
        for kept in
            clip.into_iter().chain(box_style.clip_path.as_deref().and_then(|css| clip::clip_path(css, rect)))
        {
            (self.flow, self.absolute, self.fixed) =
                (self.flow.cut(kept), self.absolute.cut(kept), self.fixed.cut(kept));
        }
        if let Some((across, down)) = box_style.overflow_clip {
            let outer = self.flow;
            self.flow.ever = outer.ever.intersect(outer.ever.with_axes(rect, across, down));
            self.flow.now = outer.now.intersect(outer.now.with_axes(rect, across, down));
            self.flow.clipped = true;
            let window = self.flow.ever;
            if let Some(scroll_area) =
                box_style.scroll_area.filter(|_| window.width().min(window.height()) >= MIN_FRAME_PX)
            {
                self.flow.ever = window.with_axes(
                    scroll_area,
                    scroll_area.width() > rect.width(),
                    scroll_area.height() > rect.height(),
                );
                self.in_pane = true;
            }
        }
        if box_style.position.is_some() || box_style.transformed.is_some() || box_style.filter.is_some() {
            self.absolute = self.flow;
        }
    }

    /// The verdict on an element's own box. `inner` is what [`Self::enter`] made of it.
    pub fn judge_box(&self, element: &Element, inner: &Self) -> (Hidden, Placement) {
        // A link of bare text is seen only by its text.
        let unmeasured = inner.hidden | Hidden::TINY.when(element.href.is_some());
        let Some(rect) = element.rect else { return (unmeasured, Placement::Elsewhere) };
        let least = if element.frame.is_some() { MIN_FRAME_PX } else { 2.0 };
        let shaped = element
            .box_style
            .as_ref()
            .is_some_and(|box_style| box_style.clip.is_some() || box_style.clip_path.is_some());
        let (outside, placement) = if shaped { inner.flow } else { self.bounds_of(element) }.judge(rect);
        let hidden = inner.hidden
            | outside
            | Hidden::TINY.when(rect.width().min(rect.height()) < least)
            | Hidden::INVISIBLE.when(element.is(ElementFlags::INVISIBLE));
        (hidden, self.within_frame(placement))
    }

    pub fn judge_text(
        &self,
        Text { text, rect, .. }: &Text,
        style: Option<&ParsedTextStyle>,
    ) -> (Hidden, Placement) {
        let mut hidden = self.hidden | style.map_or(Hidden::VISIBLE, |style| style.hidden);
        // White space that is kept as written has no box worth judging.
        let Some(rect) = *rect else { return (hidden, Placement::Elsewhere) };
        if rect == Rect::default() && !hidden.intersects(Hidden::TINY) {
            return (hidden | Hidden::UNRENDERED, Placement::Elsewhere);
        }
        let (outside, placement) = self.flow.judge(rect);
        #[expect(clippy::cast_precision_loss, reason = "a count of characters, to within a rounding")]
        let squeezed = |chars: usize| rect.area() < MIN_AREA_PER_CHAR * chars as f32;
        let tiny = rect.height() < MIN_PX || (squeezed(text.len()) && squeezed(unicode::drawn_chars(text)));
        hidden |= outside | Hidden::TINY.when(tiny) | Hidden::OFF_SCREEN.when(self.is_far(None, rect));
        if let Some(style) = style.filter(|_| !self.background_clip_text) {
            hidden |= Hidden::LOW_CONTRAST.when(!shows(style, self.behind, self.opacity));
        }
        (hidden, self.within_frame(placement))
    }
}

pub(crate) fn shows(style: &ParsedTextStyle, behind: Option<[Color; 2]>, opacity: f32) -> bool {
    let Some(colors) = &style.colors else { return true };
    colors.iter().any(|color| match behind {
        Some(behind) => {
            behind.iter().any(|&at| color.contrast(at) * opacity.max(MIN_OPACITY) >= MIN_CONTRAST)
        }
        None => color.alpha * opacity >= MIN_OPACITY,
    })
}
