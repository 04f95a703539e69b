//! Rules for text that need no page: which characters are invisible ([`unicode`]), where words end ([`words`]),
//! which words mark ads and loading states ([`vocabulary`]), and which phrases are prompt
//! injections ([`injection`]).
//!
//! Each rule is written here once. If the views dropped a character that the detectors kept, a page could
//! use it to break up a phrase for the detectors alone.

pub mod injection;
pub mod unicode;
pub mod vocabulary;
pub mod words;
