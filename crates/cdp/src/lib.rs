//! Transport and session router for Chromium's debugging protocol.
