//! What `clip`, `clip-path`, `filter` and `mask-image` leave of a box.

use super::Color;
use crate::facts::Rect;

/// A computed length or percentage in pixels. `calc()` and keywords are not understood.
fn length(css: &str, whole: f32) -> Option<f32> {
    match css.strip_suffix('%') {
        Some(percent) => Some(percent.parse::<f32>().ok()? * whole / 100.0),
        None => css.trim_end_matches("px").parse().ok(),
    }
}

fn arguments<'a>(css: &'a str, function: &str) -> Option<&'a str> {
    let rest = css[css.find(function)? + function.len()..].strip_prefix('(')?;
    Some(&rest[..rest.find(')')?])
}

/// The part of `rect` that `clip: rect(top, right, bottom, left)` keeps.
pub fn clip(css: &str, rect: Rect) -> Option<Rect> {
    let mut edges = arguments(css, "rect")?.split([',', ' ']).filter(|edge| !edge.is_empty());
    let mut edge = |auto: f32| Some(length(edges.next()?, 0.0).unwrap_or(auto));
    let (top, right, bottom, left) = (edge(0.0)?, edge(rect.width())?, edge(rect.height())?, edge(0.0)?);
    Some(Rect::from_edges(rect.left() + left, rect.top() + top, rect.left() + right, rect.top() + bottom))
}

/// A box around what a `clip-path` keeps of `rect`, where that can be told.
pub fn clip_path(css: &str, rect: Rect) -> Option<Rect> {
    let (width, height) = (rect.width(), rect.height());
    let nothing = Rect(rect.left(), rect.top(), 0.0, 0.0);
    if let Some(insets) = arguments(css, "inset") {
        let sides: Vec<_> = insets.split(' ').take_while(|side| *side != "round").collect();
        let top = *sides.first()?;
        let right = sides.get(1).copied().unwrap_or(top);
        let (bottom, left) = (sides.get(2).copied().unwrap_or(top), sides.get(3).copied().unwrap_or(right));
        return Some(Rect::from_edges(
            rect.left() + length(left, width)?,
            rect.top() + length(top, height)?,
            rect.right() - length(right, width)?,
            rect.bottom() - length(bottom, height)?,
        ));
    }
    if let Some(radii) = arguments(css, "circle").or_else(|| arguments(css, "ellipse")) {
        let mut radii = radii.split(' ').take_while(|radius| *radius != "at");
        return radii
            .any(|radius| length(radius, width.max(height)).is_some_and(|px| px < 2.0))
            .then_some(nothing);
    }
    let corners =
        arguments(css, "polygon")?.split(", ").filter(|corner| corner.contains(' ')).map(|corner| {
            let (x, y) = corner.split_once(' ')?;
            Some((rect.left() + length(x, width)?, rect.top() + length(y, height)?))
        });
    let [left, top, right, bottom] = corners
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .fold([f32::MAX, f32::MAX, f32::MIN, f32::MIN], |at, (x, y)| {
            [at[0].min(x), at[1].min(y), at[2].max(x), at[3].max(y)]
        });
    Some(Rect::from_edges(left, top, right, bottom))
}

/// How much of the content a `filter` lets through, from 0 to 1.
pub fn filter_opacity(css: &str) -> f32 {
    let amount = |function| arguments(css, function).and_then(|amount| length(amount, 1.0));
    if amount("blur").is_some_and(|radius| radius >= 8.0) {
        return 0.0;
    }
    amount("opacity").unwrap_or(1.0)
}

/// The most that a `mask-image` lets through, from 0 to 1.
pub fn mask_opacity(css: &str) -> f32 {
    let alphas = Color::all_in(css).map(|color| color.alpha);
    if css.contains("url(") { 1.0 } else { alphas.reduce(f32::max).unwrap_or(1.0) }
}
