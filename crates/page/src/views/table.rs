//! Keeps the cells of a table in their columns where cells above span several rows.

#[derive(Debug, Default)]
struct Table {
    /// For each column, how many more rows a cell above takes up.
    spans: Vec<u32>,
    column: usize,
}

/// The tables that are open, innermost last.
#[derive(Debug, Default)]
pub(crate) struct Tables(Vec<Table>);

impl Tables {
    pub fn enter(&mut self) {
        self.0.push(Table::default());
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    /// Places the next cell of the row, and returns how many taken columns lie before it.
    pub fn place(&mut self, columns: u32, rows: u32) -> usize {
        let Some(table) = self.0.last_mut() else { return 0 };
        let taken = table.spans.iter().skip(table.column).take_while(|span| **span > 0).count();
        let start = table.column + taken;
        table.column = start + columns as usize;
        table.spans.resize(table.spans.len().max(table.column), 0);
        table.spans[start..table.column].fill(rows);
        taken
    }

    pub fn end_row(&mut self) {
        if let Some(table) = self.0.last_mut() {
            table.column = 0;
            table.spans.iter_mut().for_each(|span| *span = span.saturating_sub(1));
        }
    }
}
