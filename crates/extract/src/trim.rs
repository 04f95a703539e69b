//! Removes single lines from an article's body, by their style and their words.
//!
//! This catches boilerplate that has no element or class of its own: a teaser typed as a paragraph, a caption
//! in italics, small print, and the sign-off after the last sentence.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::article::{Body, PARAGRAPH};
use crate::tree::{Line, Tree, measure};

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){source}")).expect("the pattern is valid")
}

/// The label of an advertisement slot.
static AD_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^[- ]*(advertisement|advertising|sponsored|anzeige|werbung|publicidade?|publicité|pubblicità|реклама|广告\
         |(advertisement[-. ]*)?((story|article) continues|continue reading|scroll to continue)[a-z ]*)[-.: ]*$",
    )
});

/// How a teaser for another page starts.
static TEASER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^[^a-z]?(related|read (more|also|next)|also( read| see)?|see (also|more)|more|watch|must read|recommended\
         |don.t miss|up next|check out|click here|you (may|might)|trending)([^a-z]|$)",
    )
});

/// A byline or a date.
static BYLINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(by|posted|published|updated|last updated|written by)[ :]|[0-9]:[0-9][0-9]|[0-9].*20[0-9][0-9]|min read",
    )
});

/// What a publisher adds after the last sentence.
static SIGN_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^[^a-z]?((follow|like|join|contact|e-?mail) (us|me|our)|subscribe|sign up|share (this|on)|click here\
         |download (the|our) [a-z ]*app|get (our|access)|write to|send (us|your)|(have|got) a (news )?tip\
         |read more|source:|filed under|tags?:|posted (in|on|by)|copyright|updated (at|on)\
         |this (article|story|post) (was )?(first|originally)|originally published)\
         |all rights reserved|©|(sign up|subscribe) .*newsletter|follow .*(twitter|facebook|instagram)",
    )
});

/// What is left of a line once the boilerplate is gone.
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the line")]
struct Row<'t> {
    line: &'t Line,
    text: String,
    size: usize,
    linked: usize,
    font_size: f32,
    italic: bool,
    heading: bool,
    listed: bool,
    /// In a quotation, a table or code, which are kept as they stand.
    verbatim: bool,
}

impl Row<'_> {
    fn is_link(&self) -> bool {
        // A URL that is spelled out is content.
        self.linked * 10 >= self.size * 9 && !self.text.starts_with("http") && !self.text.starts_with("www.")
    }

    fn is_prose(&self) -> bool {
        self.size >= PARAGRAPH && self.linked * 10 < self.size * 7 && !self.heading
    }

    fn is_sentence(&self) -> bool {
        let end = self.text.trim_end_matches(['"', '”', '’', '\'', ')', '»', '」']);
        end.ends_with(['.', '!', '?', ':', '…', '。', '！', '？'])
    }
}

/// How the article's own paragraphs are drawn.
struct BodyStyle {
    font_size: f32,
    column: (f32, f32),
}

/// Clears from `body.keep` the lines that are no part of the article. `title` is the page's.
pub(crate) fn trim(tree: &Tree, body: &mut Body, title: &str) {
    let rows = rows(tree, body);
    let mut kept = vec![true; rows.len()];
    let total: usize = rows.iter().map(|row| row.size).sum();
    // A rule that would remove more than `percent` of the text is skipped: the article is written that way.
    let mut drop_rows = |percent: usize, rule: &dyn Fn(usize, &Row) -> bool| {
        let dropped = |&index: &usize| kept[index] && !rows[index].verbatim && rule(index, &rows[index]);
        let dropped: Vec<usize> = (0..rows.len()).filter(dropped).collect();
        if dropped.iter().map(|&index| rows[index].size).sum::<usize>() * 100 <= total * percent {
            for index in dropped {
                kept[index] = false;
            }
        }
    };

    let body_style = BodyStyle::of(tree, &rows);
    drop_rows(50, &|index, row| AD_LABEL.is_match(&row.text) || is_teaser(row, rows.get(index + 1)));
    drop_rows(30, &|_, row| !row.listed && !row.heading && row.font_size < body_style.font_size * 0.85);
    drop_rows(30, &|_, row| {
        let (left, right) = tree.nodes[row.line.block].span;
        left < right
            && body_style.column.0 < body_style.column.1
            && (left >= body_style.column.1 || right <= body_style.column.0)
    });
    drop_rows(30, &|_, row| row.italic && row.size < 200 && follows_image(tree, row.line));

    let first = rows.iter().position(|row| row.is_prose() && row.is_sentence()).unwrap_or(0);
    let headline = rows[..first].iter().rposition(|row| is_headline(tree, row, title));
    drop_rows(40, &|index, row| {
        let is_byline = row.size < 80 && !row.listed && !row.is_sentence() && BYLINE.is_match(&row.text);
        index < first && (is_byline || headline.is_some_and(|headline| index <= headline))
    });

    let is_end = |row: &Row| row.heading || row.is_link() || row.size < 300 && SIGN_OFF.is_match(&row.text);
    let last = rows
        .iter()
        .rposition(|row| row.verbatim || !is_end(row) && row.font_size >= body_style.font_size * 0.85);
    drop_rows(30, &|index, row| last.is_some_and(|last| index > last) && is_end(row));

    for (row, _) in rows.iter().zip(kept).filter(|(_, kept)| !kept) {
        for index in tree.texts(row.line.nodes.clone()) {
            body.keep[index] = false;
        }
    }
}

fn rows<'t>(tree: &'t Tree, body: &Body) -> Vec<Row<'t>> {
    let under = |tags: &[&str]| tree.within(|index, node| index > body.root && tags.contains(&node.tag));
    let heading = under(&["h1", "h2", "h3", "h4", "h5", "h6"]);
    let (listed, verbatim) = (under(&["li"]), under(&["blockquote", "table", "pre"]));
    let row = |line: &'t Line| {
        let all = tree.texts(line.nodes.clone()).filter(|&index| body.keep[index]);
        let texts = all.clone().filter(|&index| tree.size[index] > 0);
        let styles = texts.clone().map(|index| &tree.nodes[index]);
        let first = texts.clone().next()?;
        Some(Row {
            line,
            text: tree.text(all),
            size: texts.clone().map(|index| tree.size[index]).sum(),
            linked: texts.map(|index| tree.linked[index]).sum(),
            font_size: styles.clone().map(|node| node.font_size).fold(0.0, f32::max),
            italic: styles.clone().all(|node| node.italic),
            heading: heading[first],
            listed: listed[first],
            verbatim: verbatim[first],
        })
    };
    tree.lines.iter().filter_map(row).collect()
}

impl BodyStyle {
    fn of(tree: &Tree, rows: &[Row]) -> Self {
        let shape = |row: &Row| tree.nodes[row.line.block].shape();
        let usual_shape = usual(rows, shape);
        let paragraphs = rows.iter().filter(|row| Some(shape(row)) == usual_shape);
        let spans = paragraphs.map(|row| tree.nodes[row.line.block].span);
        Self {
            font_size: usual(rows, |row| row.font_size.to_bits()).map_or(0.0, f32::from_bits),
            column: spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default(),
        }
    }
}

/// The key that most of the text has.
fn usual<K: Ord>(rows: &[Row], key: impl Fn(&Row) -> K) -> Option<K> {
    let mut sizes = BTreeMap::new();
    for row in rows {
        *sizes.entry(key(row)).or_insert(0) += row.size;
    }
    sizes.into_iter().max_by_key(|&(_, size)| size).map(|(key, _)| key)
}

/// Whether a line only sends the reader to another page, or introduces lines that do.
fn is_teaser(row: &Row, next: Option<&Row>) -> bool {
    if row.is_link() {
        // The heading of an item in a round-up often links to its subject.
        return !(row.heading && !row.listed && next.is_some_and(Row::is_prose));
    }
    if row.linked == 0 {
        return row.size < 60 && next.is_some_and(Row::is_link) && TEASER.is_match(&row.text);
    }
    // "Read also: <link>", in any language.
    let label = row.text.split_once([':', '：']).map_or(usize::MAX, |(label, _)| measure(label));
    let labelled = label < 25 && row.linked > 25 && row.size - row.linked <= label + 4;
    labelled && !row.text.contains("://") || row.linked * 10 > row.size * 4 && TEASER.is_match(&row.text)
}

fn follows_image(tree: &Tree, line: &Line) -> bool {
    let before = (0..line.nodes.start).rev();
    let is_text = |index: usize| tree.nodes[index].tag.is_empty() && tree.size[index] > 0;
    before.take_while(|&index| !is_text(index)).any(|index| tree.nodes[index].tag == "img")
}

fn is_headline(tree: &Tree, row: &Row, title: &str) -> bool {
    tree.nodes[row.line.block].tag == "h1" || row.size >= 20 && title.starts_with(&row.text)
}
