//! Host and address rules.
