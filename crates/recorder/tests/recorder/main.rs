//! Drives a recorder with plain events, and judges it by what is on the disk afterwards.

mod detectors;
mod harness;
mod policy;
mod privacy;
mod store;
mod trace;
