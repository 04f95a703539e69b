//! Boxes, in CSS pixels from the top left of a document's viewport.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Left, top, width and height.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct Rect(pub f32, pub f32, pub f32, pub f32);

impl Rect {
    pub fn from_edges(left: f32, top: f32, right: f32, bottom: f32) -> Self {
        Self(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
    }

    pub fn left(self) -> f32 {
        self.0
    }

    pub fn top(self) -> f32 {
        self.1
    }

    pub fn width(self) -> f32 {
        self.2
    }

    pub fn height(self) -> f32 {
        self.3
    }

    pub fn right(self) -> f32 {
        self.0 + self.2
    }

    pub fn bottom(self) -> f32 {
        self.1 + self.3
    }

    pub fn area(self) -> f32 {
        self.2 * self.3
    }

    #[must_use]
    pub fn intersect(self, other: Self) -> Self {
        Self::from_edges(
            self.left().max(other.left()),
            self.top().max(other.top()),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        )
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.intersect(other).area() > 0.0
    }

    /// This box, with `other`'s extent on the chosen axes.
    #[must_use]
    pub fn with_axes(self, other: Self, horizontal: bool, vertical: bool) -> Self {
        let (x, y) = (if horizontal { other } else { self }, if vertical { other } else { self });
        Self(x.0, y.1, x.2, y.3)
    }
}
