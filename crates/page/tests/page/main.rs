//! Tables of cases over stored walks.
//!
//! Each case names a `<template>` in `../pages/*.html`. Its walk was made in Chromium and is stored in the
//! `.jsonl` file beside it. After changing a template or the page script, run `scripts/refresh-walks.mjs`.

mod controls;
mod rules;
mod views;
mod visibility;

use std::collections::HashMap;
use std::fmt::Debug;

use followspot_page::facts::Facts;
use followspot_page::snapshot::{FrameFacts, Page, Snapshot};

/// The snapshots of a template: one, or those before and after its action.
fn load(file: &str, id: &str) -> Vec<Snapshot> {
    let path = format!("{}/tests/pages/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let stored = std::fs::read_to_string(path).unwrap();
    let line = stored.lines().find(|line| line.starts_with(&format!("[\"{id}\","))).expect(id);
    let (_, walks): (String, Vec<Facts>) = serde_json::from_str(line).unwrap();
    let page = |facts| Page::new(FrameFacts { facts, ..FrameFacts::default() }, HashMap::new());
    walks.into_iter().map(page).map(Snapshot::new).collect()
}

/// Runs every case, and reports all that fail.
#[track_caller]
fn check<E: Debug, A: Debug + PartialEq<E>>(cases: &[(&str, E)], run: impl Fn(&str) -> A) {
    let failures = cases.iter().filter_map(|(case, expected)| {
        let actual = run(case);
        (actual != *expected).then(|| format!("{case}:\n  expected {expected:?}\n  got      {actual:?}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "\n{failures}");
}
