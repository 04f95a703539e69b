//! What a run stores for analysis after it ends, in Steplight's format.

use followspot_text::injection;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::events::{Hiding, Landmark, Passage, Scan, ScanReason, Source};
use crate::format::Step;
use crate::snapshot::text_of;
use crate::text::collapse;

/// Steplight's CLI reads no more of a scan than this.
const CLI_NODES: usize = 1500;

/// One line of `analysis-input.jsonl`.
#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Input {
    pub(crate) step_id: String,
    pub(crate) scan: Option<PageScan>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rescan: bool,
    pub(crate) body: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct PageScan {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) dom: Dom,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Dom {
    pub(crate) nodes: Vec<Node>,
}

/// A piece of text, with the style facts that Steplight judges it by.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    pub(crate) text: String,
    display: Option<String>,
    visibility: Option<String>,
    opacity: Option<f64>,
    font_size_px: Option<f64>,
    rect: Option<Rect>,
    color: Option<String>,
    background_color: Option<String>,
    aria_hidden: Option<bool>,
    hidden_attr: Option<bool>,
    source: Option<String>,
    landmark: Option<Landmark>,
}

#[derive(Default, Deserialize, Serialize)]
struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Input {
    /// What the detectors would need of a raw step, if anything.
    pub(crate) fn of(step: &Step, scan: Option<&Scan>) -> Option<Self> {
        let body = step.request.as_ref().and_then(|request| request.body_preview.clone());
        let rescan = scan.is_some_and(|scan| scan.occasion != ScanReason::Load);
        let scan = scan.map(|scan| {
            let mut passages: Vec<_> = scan.passages.iter().collect();
            if passages.len() > CLI_NODES {
                passages.sort_by_cached_key(|passage| injection::find(&passage.text).is_none());
            }
            PageScan {
                url: step.url.clone().unwrap_or_default(),
                title: scan.title.clone(),
                text: text_of(&scan.passages),
                dom: Dom { nodes: passages.into_iter().map(Node::of).collect() },
            }
        });
        (body.is_some() || scan.is_some()).then(|| Self { step_id: step.id.clone(), scan, rescan, body })
    }
}

impl Node {
    /// The page model has judged the styles already, so each result is written as the simplest style that
    /// Steplight judges the same way.
    fn of(passage: &Passage) -> Self {
        let source = match passage.source {
            Source::Text => None,
            Source::Comment => Some("comment".to_owned()),
            Source::Attribute(_) => Some("attribute".to_owned()),
        };
        let mut node =
            Self { text: passage.text.clone(), source, landmark: passage.landmark, ..Self::default() };
        for hiding in &passage.hiding {
            match hiding {
                Hiding::Display => node.display = Some("none".to_owned()),
                Hiding::Visibility | Hiding::Clipped => node.visibility = Some("hidden".to_owned()),
                Hiding::Opacity => node.opacity = Some(0.0),
                Hiding::FontSize => node.font_size_px = Some(0.0),
                Hiding::AriaHidden => node.aria_hidden = Some(true),
                Hiding::HiddenAttribute => node.hidden_attr = Some(true),
                Hiding::OffScreen => node.rect = Some(Rect::default()),
                Hiding::Colour => {
                    [node.color, node.background_color] = ["white"; 2].map(|c| Some(c.to_owned()));
                }
            }
        }
        node
    }

    /// Applies Steplight's visibility tests.
    pub(crate) fn into_passage(self) -> Passage {
        let off_screen = |r: &Rect| r.x + r.width <= 0.0 || r.y + r.height <= 0.0 || r.x >= 10_000.0;
        let low_contrast = opaque(self.color.as_deref())
            .zip(opaque(self.background_color.as_deref()))
            .is_some_and(|(color, background)| {
                color.iter().zip(background).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>() <= 144
            });
        let tests = [
            (Hiding::Display, self.display.as_deref() == Some("none")),
            (Hiding::Visibility, matches!(self.visibility.as_deref(), Some("hidden" | "collapse"))),
            (Hiding::Opacity, self.opacity.is_some_and(|opacity| opacity <= 0.02)),
            (Hiding::FontSize, self.font_size_px.is_some_and(|size| size <= 1.0)),
            (Hiding::AriaHidden, self.aria_hidden == Some(true)),
            (Hiding::HiddenAttribute, self.hidden_attr == Some(true)),
            (Hiding::OffScreen, self.rect.as_ref().is_some_and(off_screen)),
            (Hiding::Colour, low_contrast),
        ];
        Passage {
            text: collapse(&self.text),
            source: match self.source.as_deref() {
                Some("comment") => Source::Comment,
                Some("attribute") => Source::Attribute("aria-label"),
                _ => Source::Text,
            },
            hiding: tests.into_iter().filter(|(_, holds)| *holds).map(|(hiding, _)| hiding).collect(),
            landmark: self.landmark,
            ..Passage::default()
        }
    }
}

fn opaque(colour: Option<&str>) -> Option<[u8; 3]> {
    let [red, green, blue, alpha] = match colour? {
        "white" => [255; 4],
        "black" => [0, 0, 0, 255],
        other => csscolorparser::parse(other).ok()?.to_rgba8(),
    };
    (alpha >= 128).then_some([red, green, blue])
}
