//! Keeps the cells of a table in their columns where cells above span several rows.

#[derive(Debug, Default)]
pub(super) struct Table {
    /// For each column, how many more rows a cell above takes up.
    spans: Vec<u32>,
    column: usize,
}

impl Table {
    /// Places the next cell of the row, and returns how many taken columns lie before it.
    pub fn place(&mut self, columns: u32, rows: u32) -> usize {
        let taken = self.spans.iter().skip(self.column).take_while(|span| **span > 0).count();
        let start = self.column + taken;
        self.column = start + columns as usize;
        self.spans.resize(self.spans.len().max(self.column), 0);
        self.spans[start..self.column].fill(rows);
        taken
    }

    pub fn end_row(&mut self) {
        self.column = 0;
        self.spans.iter_mut().for_each(|span| *span = span.saturating_sub(1));
    }
}
