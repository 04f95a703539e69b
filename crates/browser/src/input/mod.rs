//! Real keyboard and mouse input. Events are pipelined, and whatever is held is let go on drop.

pub mod drag;
pub mod keyboard;
pub mod keys;
pub mod mouse;
pub mod points;
