//! Steplight runs: steps, detectors and the store.
