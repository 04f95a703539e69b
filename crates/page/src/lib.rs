//! What a page shows and hides, and the views of it.

pub mod activity;
pub mod orders;
