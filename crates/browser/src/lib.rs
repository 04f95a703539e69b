//! Launches and drives Chromium.
