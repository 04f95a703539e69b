//! The napi binding: handles, conversion and cancellation. It decides nothing.
