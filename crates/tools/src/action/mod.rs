//! The three steps of an action: checking that its element is actionable, sending input, and
//! waiting for the page to settle.

mod actionability;
mod click;
mod comparison;
mod page;
mod settle;

pub use actionability::{Actionable, Intent, wait_until_actionable};
pub use click::{click_element, mouse_on, takes_text};
pub use page::describe_page;
pub use settle::{Action, Settled};
