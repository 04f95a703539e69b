//! Parses computed colours, and measures their contrast.

/// Red, green and blue from 0 to 255, and alpha from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Color {
    pub rgb: [f32; 3],
    pub alpha: f32,
}

impl Color {
    pub const WHITE: Self = Self { rgb: [255.0; 3], alpha: 1.0 };

    pub fn parse(css: &str) -> Option<Self> {
        let [red, green, blue, alpha] = match css.strip_prefix("color(") {
            // The RGB spaces differ too little to matter here.
            Some(rest) => {
                let mut numbers = rest.split([' ', '/', ')']).skip(1).filter_map(|part| part.parse().ok());
                [numbers.next()?, numbers.next()?, numbers.next()?, numbers.next().unwrap_or(1.0)]
            }
            None if css == "none" => [0.0; 4],
            None => csscolorparser::parse(css).ok()?.to_array(),
        };
        Some(Self { rgb: [red, green, blue].map(|part| part.clamp(0.0, 1.0) * 255.0), alpha })
    }

    /// Every colour in a computed value, such as a gradient or a list of shadows.
    pub fn all_in(css: &str) -> impl Iterator<Item = Self> {
        css.match_indices('(').filter_map(|(open, _)| {
            let name = css[..open].bytes().rev().take_while(u8::is_ascii_lowercase).count();
            let close = css[open..].bytes().take(80).position(|byte| byte == b')')?;
            Self::parse(&css[open - name..=open + close])
        })
    }

    pub fn is_opaque(self) -> bool {
        self.alpha > 0.95
    }

    pub fn over(self, behind: Self) -> Self {
        let mix = |at: usize| self.rgb[at] * self.alpha + behind.rgb[at] * (1.0 - self.alpha);
        Self { rgb: [mix(0), mix(1), mix(2)], alpha: 1.0 }
    }

    /// How far this colour moves an opaque one when drawn on it, from 0 to 441.
    pub fn contrast(self, behind: Self) -> f32 {
        let apart: f32 = (0..3).map(|at| (self.rgb[at] - behind.rgb[at]).powi(2)).sum();
        apart.sqrt() * self.alpha
    }
}
