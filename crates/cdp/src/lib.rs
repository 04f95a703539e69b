//! Transport and session router for Chromium's debugging protocol.
//!
//! A [`Connection`] owns a pipe or a websocket. A [`Session`] sends commands over it, to the
//! browser or to one target, and each gives a [`Pending`] reply. Events go to one [`Handler`], on
//! the reader task and in wire order: an event that precedes a reply has been applied by the time
//! the reply is seen.
//!
//! Only chromiumoxide's command types are used. Its connection has no pipe and loses the session
//! of an event, and its strict event types reject what a newer browser sends. Here a message is
//! decoded as far as its envelope, and the receiver decodes only the fields that it needs.

mod connection;
pub mod dial;
mod error;
mod message;
mod pipe;
mod router;
mod session;
mod websocket;

pub use chromiumoxide_types::Command;
pub use connection::Connection;
pub use error::{ConnectError, Error};
pub use message::{Event, MAX_MESSAGE_BYTES, repair_surrogates};
pub use router::Handler;
pub use session::{Ack, Pending, Session};

/// The protocol's command and data types, by domain.
pub mod protocol {
    pub use chromiumoxide_cdp::cdp::browser_protocol::*;
    pub use chromiumoxide_cdp::cdp::js_protocol::{debugger, runtime};
}
