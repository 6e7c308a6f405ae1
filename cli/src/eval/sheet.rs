//! Labels or predictions, whatever kind of file they came from.

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

/// A number or none, or else a sentence on why the text is neither. That matters only in a
/// column that is used, so a sheet may have columns of notes.
pub type Cell = Result<Option<f64>, String>;

#[derive(Default)]
pub struct Sheet {
    /// From each column's [`folded`] name to its name as written.
    pub columns: IndexMap<String, String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub file: String,
    /// By column, up to the last that this row has.
    cells: Vec<Cell>,
}

impl Sheet {
    pub fn push<'a>(&mut self, file: &str, named: impl IntoIterator<Item = (&'a str, Cell)>) {
        let mut cells = Vec::new();
        for (name, cell) in named {
            let entry = self.columns.entry(folded(name));
            let column = entry.index();
            entry.or_insert_with(|| name.into());
            cells.resize(cells.len().max(column + 1), Ok(None));
            cells[column] = cell;
        }
        self.rows.push(Row { file: file.into(), cells });
    }
}

impl Row {
    pub fn cell(&self, column: usize) -> Cell {
        self.cells.get(column).cloned().unwrap_or(Ok(None))
    }
}

/// A name without regard to case, or to how an accent or a space was typed.
pub fn folded(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_').filter(|w| !w.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().flat_map(char::to_lowercase).collect()
}
