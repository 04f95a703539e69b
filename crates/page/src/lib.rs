//! Works out what a page shows and hides, and describes it to a model. Nothing here touches a browser.
//!
//! Data flows through the modules in this order, and each imports only from those before it:
//!
//! 1. [`facts`]: what the page script reports from one walk of one frame's DOM.
//! 2. [`visibility`]: whether a person can see a text or a box, given its styles and position.
//! 3. [`snapshot`]: one tree over all frames, with roles, names, states and private values.
//! 4. [`refs`] and [`model_text`]: the `[e12]` by which a model names a node, and escaping so that a page
//!    cannot forge one.
//! 5. [`views`]: a read, `find`, change reports and the checks that actions make.
//!
//! [`input`] stands apart. It holds what the page script reports about a click, a scroll or typing.
//!
//! Chromium's accessibility tree was turned down: it takes ten times as long to fetch, and knows
//! nothing of text that is hidden by colour or position.

pub mod facts;
pub mod input;
pub mod model_text;
pub mod refs;
pub mod snapshot;
pub mod views;
pub mod visibility;
