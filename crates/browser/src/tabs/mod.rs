//! The tabs of a browser context: keeping their state current, and opening and closing them.

mod dialogs;
mod listener;
mod manager;
mod tab;

pub use dialogs::dismiss_pending_dialog;
pub use manager::{Observer, TabManager};
pub use tab::Tab;
