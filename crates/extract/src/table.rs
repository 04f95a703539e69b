//! Tells a table of data from one used for layout, and writes the first kind as rows.

use crate::tree::Tree;

/// A span wider than this means "the whole row".
const MAX_SPAN: usize = 32;

/// A table with more columns is written as blocks, since its padding could dwarf its text.
const MAX_COLUMNS: usize = 128;

/// In a table with no header cells, a cell with more text than this is a column of the page.
const MAX_CELL: usize = 1000;

/// A grid of cells. A slot that another cell spans is `None`.
pub(crate) struct Table {
    pub caption: Option<usize>,
    rows: Vec<Vec<Option<usize>>>,
}

impl Table {
    /// Reads the element at `root`, if it is a table of data.
    pub fn read(tree: &Tree, root: usize, shown: &[bool]) -> Option<Self> {
        if tree.nodes[root].tag != "table" || tree.nodes[root].role() == "presentation" {
            return None;
        }
        let inside = || tree.subtree(root).skip(1);
        let tagged = |tag: &'static str| inside().filter(move |&index| tree.nodes[index].tag == tag);
        if inside().any(|index| matches!(tree.nodes[index].tag, "table" | "h1" | "h2")) {
            return None;
        }
        let is_bulky = tagged("pre").next().is_some() || tagged("td").any(|cell| tree.size[cell] > MAX_CELL);
        if is_bulky && tagged("th").next().is_none() {
            return None;
        }

        let mut rows = Vec::new();
        // For each column, how many rows the latest cell in it still covers.
        let mut covered = [0; MAX_COLUMNS];
        for row in tagged("tr") {
            let mut slots = Vec::new();
            for cell in tree.children(row).filter(|&cell| matches!(tree.nodes[cell].tag, "td" | "th")) {
                let span =
                    |name| tree.nodes[cell].attribute(name).and_then(|span| span.parse().ok()).unwrap_or(1);
                while *covered.get(slots.len())? > 0 {
                    slots.push(None);
                }
                for column in 0..span("colspan").clamp(1, MAX_SPAN) {
                    *covered.get_mut(slots.len())? = span("rowspan");
                    slots.push((column == 0).then_some(cell));
                }
            }
            covered = covered.map(|rows: usize| rows.saturating_sub(1));
            while slots.last() == Some(&None) {
                slots.pop();
            }
            if shown[row] {
                rows.push(slots);
            }
        }
        let is_grid = rows.len() > 1 && rows.iter().any(|row| row.len() > 1);
        is_grid.then(|| Self { caption: tagged("caption").find(|&caption| shown[caption]), rows })
    }

    /// One line a row: a pipe table in Markdown, and cells separated by tabs in text.
    pub fn write(&self, markdown: bool, cell: impl Fn(usize) -> String) -> String {
        let width = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut lines = Vec::new();
        for row in &self.rows {
            let mut cells: Vec<String> = row.iter().map(|slot| slot.map(&cell).unwrap_or_default()).collect();
            if !markdown {
                lines.push(cells.join("\t"));
                continue;
            }
            cells.resize(width, String::new());
            let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
            lines.push(format!("| {} |", cells.join(" | ")));
            if lines.len() == 1 {
                lines.push(format!("|{}", " --- |".repeat(width)));
            }
        }
        lines.join("\n")
    }
}
