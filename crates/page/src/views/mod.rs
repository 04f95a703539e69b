//! Views of a [`Snapshot`](crate::snapshot::Snapshot): what a model is told of a page, and what an action checks.
//!
//! Views return [model text](crate::model_text), which the caller escapes. [`read`] and [`scopes`] escape
//! their own, because they are bounded in length.

mod appearance;
mod changes;
mod checks;
mod describe;
mod find;
mod layout;
mod lines;
mod mask;
mod outline;
mod query;
mod read;
mod scopes;
mod table;

pub use appearance::{Appearance, MinorChange};
pub use changes::ViewportOutline;
pub use checks::{control_at, find_text, first_line, widget_shows, widget_texts};
pub use describe::{describe_node, list_options};
pub use find::{Matches, find};
pub use mask::nodes_to_mask;
pub use outline::Detail;
pub use query::Query;
pub use read::{ReadOptions, ReadResult, display_url, read, title_and_url};
pub use scopes::{Scope, scopes};
