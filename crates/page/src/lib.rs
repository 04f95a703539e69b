//! What a page shows and hides, and the views of it. Nothing here touches a browser.
//!
//! The page script walks each frame once and reports [`facts::Facts`]. [`Page`] joins them into one
//! tree and gives each node a verdict on whether a person can see it. [`Reading`] adds what a model
//! needs (controls, names, what is private, what a modal blocks), and its views are a read, `find`,
//! and what an action changed. Views return drafts, which [`markers::seal`] makes unforgeable.
//!
//! Chromium's accessibility tree was turned down: it takes ten times as long to fetch, and knows
//! nothing of text that is hidden by colour or position.

pub mod activity;
mod changes;
mod color;
mod control;
pub mod facts;
mod find;
pub mod gesture;
mod lines;
pub mod markers;
mod model;
mod names;
mod outline;
mod packed;
pub mod privacy;
mod probe;
mod query;
mod read;
mod reading;
mod rect;
mod refs;
mod roles;
pub mod scan;
mod scopes;
mod shape;
mod sight;
mod table;
mod typed;

pub use changes::Screen;
pub use control::{Control, Value, list_options, wire_format};
pub use model::{Document, DocumentId, Kind, Node, Page, Side, Target, Walked};
pub use names::Name;
pub use outline::Detail;
pub use query::Query;
pub use read::{Read, ReadOptions, present_url};
pub use reading::{FieldValue, Reading};
pub use rect::Rect;
pub use refs::{Lookup, Ref, Refs, Use};
pub use roles::is_option;
pub use scopes::Scope;
pub use sight::{Hidden, Place};
pub use typed::Typed;
