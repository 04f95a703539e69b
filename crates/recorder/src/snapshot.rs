//! A scan as stored text, and as a cost in tokens.

use crate::events::{Passage, Source};
use crate::format::PageTokens;
use crate::text::units;

/// Enough for a snapshot's 204,800 units in any script, so the rest need not be redacted.
const ENOUGH_BYTES: usize = 1 << 20;

/// One passage a line: text, then comments, then attributes. Hidden text is not marked.
pub(crate) fn text_of(passages: &[Passage]) -> String {
    let mut ordered: Vec<_> = passages.iter().collect();
    ordered.sort_by_key(|passage| match passage.source {
        Source::Text => 0,
        Source::Comment => 1,
        Source::Attribute(_) => 2,
    });
    let mut text = String::new();
    for passage in ordered {
        if !text.is_empty() {
            text.push('\n');
        }
        if text.len() > ENOUGH_BYTES {
            text.push_str("…[truncated]");
            break;
        }
        match passage.source {
            Source::Text => {}
            Source::Comment => text.push_str("[comment] "),
            Source::Attribute(name) => text.extend(["[", name, "] "]),
        }
        text.push_str(&passage.text);
    }
    text
}

pub(crate) fn tokens_of(passages: &[Passage]) -> PageTokens {
    let (mut all, mut hidden, mut boilerplate) = (0, 0, 0);
    for passage in passages {
        let chars = units(&passage.text);
        all += chars;
        hidden += if !passage.hiding.is_empty() || passage.source != Source::Text { chars } else { 0 };
        boilerplate += if passage.landmark.is_some() { chars } else { 0 };
    }
    let thousandths =
        (boilerplate * 1000 + all / 2).checked_div(all).and_then(|share| u16::try_from(share).ok());
    PageTokens {
        total: all.div_ceil(4),
        visible_chars: all - hidden,
        hidden_chars: hidden,
        boilerplate_chars: boilerplate,
        boilerplate_share: f64::from(thousandths.unwrap_or(0)) / 1000.0,
        estimated: true,
    }
}
