//! The text that each site has shown, for telling when some of it is sent to another.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::events::Scan;
use crate::text::{prefix, site_of};

/// Past this the oldest text is forgotten.
const MAX_BYTES: usize = 8 << 20;

/// The new lines that one scan brought from one site.
struct SiteText {
    site: Option<String>,
    /// In lower case.
    text: String,
    lines: Vec<u64>,
}

#[derive(Default)]
pub(super) struct SeenText {
    chunks: VecDeque<SiteText>,
    /// The chunks' lines by hash, so that a page's menus and re-reads are kept once.
    lines: HashSet<u64>,
    hasher: RandomState,
    bytes: usize,
}

impl SeenText {
    pub(super) fn learn(&mut self, url: &str, scan: &Scan) {
        let chunk = |site| SiteText { site, text: String::new(), lines: Vec::new() };
        let sites = scan.frames.iter().map(|chain| chain.iter().rev().find_map(|url| site_of(url)));
        let mut chunks: Vec<_> = sites.chain([site_of(url)]).map(chunk).collect();
        for passage in &scan.passages {
            let chunk = &mut chunks[passage.frame.min(scan.frames.len())];
            let line = self.hasher.hash_one((&chunk.site, &passage.text));
            if self.lines.insert(line) {
                chunk.lines.push(line);
                chunk.text.extend([&passage.text.to_lowercase(), "\n"]);
            }
        }
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.chunks.pop_front()
        {
            self.bytes -= oldest.text.len();
            for line in &oldest.lines {
                self.lines.remove(line);
            }
        }
        self.bytes += chunks.iter().map(|chunk| chunk.text.len()).sum::<usize>();
        self.chunks.extend(chunks.into_iter().filter(|chunk| !chunk.text.is_empty()));
    }

    /// Those of `values` that a site other than `destination` has shown, in any case.
    pub(super) fn copied<'a>(&self, values: &'a [String], destination: &str) -> Vec<&'a str> {
        let mut others =
            self.chunks.iter().filter(|chunk| chunk.site.as_deref() != Some(destination)).peekable();
        if values.is_empty() || others.peek().is_none() {
            return Vec::new();
        }
        // The start of a long value is proof enough, and the search is used once, so it is built cheaply.
        let starts = values.iter().map(|value| prefix(value, 200).to_lowercase());
        let search = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(starts);
        let Ok(search) = search else { return Vec::new() };
        let mut shown = vec![false; values.len()];
        // Evidence names three values, so the search need not go on through a page made of matches.
        for hit in others.flat_map(|chunk| search.find_overlapping_iter(&chunk.text)).take(10_000) {
            shown[hit.pattern()] = true;
        }
        values.iter().zip(shown).filter(|(_, shown)| *shown).map(|(value, _)| value.as_str()).collect()
    }
}
