//! What a page says about itself, in its head.

use serde::Deserialize;
use ts_rs::TS;

/// What a page says about itself. None of it is drawn, and all of it is untrusted.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "extract.ts")]
pub struct Metadata {
    pub title: String,
    pub description: String,
    /// Open Graph's `og:type`.
    pub kind: String,
    /// The schema.org types of the page's outermost items, in JSON-LD or microdata.
    pub types: Vec<String>,
}

impl Metadata {
    pub(crate) fn has_type(&self, types: &[&str]) -> bool {
        self.types.iter().any(|name| types.contains(&name.as_str()))
    }

    /// Whether the page declares itself an article.
    pub(crate) fn is_article(&self) -> bool {
        let is_story = |name: &String| name.ends_with("Article") || name.ends_with("BlogPosting");
        // Some publishing tools call every page but the front one an article in Open Graph.
        let is_other = self.has_type(&["CollectionPage", "SearchResultsPage", "Product"]);
        !self.has_type(&["TechArticle"])
            && (self.types.iter().any(is_story) || self.kind.eq_ignore_ascii_case("article") && !is_other)
    }
}
