//! A table whose columns carry their level, and whose cells can hold a bar.

use askama::Template;

use super::Prose;

#[derive(Default)]
pub struct Column {
    title: String,
    level: String,
    /// For the style sheet, on each of its cells.
    class: &'static str,
    is_minor: bool,
}

impl Column {
    pub fn text(title: &str) -> Self {
        Self { title: title.to_string(), class: "text", ..Self::default() }
    }

    pub fn number(title: &str) -> Self {
        Self { class: "number", ..Self::text(title) }
    }

    pub fn bars(title: &str) -> Self {
        Self { class: "bars", ..Self::text(title) }
    }

    pub fn prose(title: &str) -> Self {
        Self { class: "prose", ..Self::text(title) }
    }

    /// Text from the model, which may be of any length.
    pub fn foreign(title: &str) -> Self {
        Self { class: "foreign", ..Self::text(title) }
    }

    pub fn at(self, level: &str) -> Self {
        Self { level: level.to_string(), ..self }
    }

    /// Left out on a narrow screen.
    pub fn minor(self) -> Self {
        Self { is_minor: true, ..self }
    }
}

/// A piece of a bar.
pub struct Part {
    pub class: &'static str,
    pub share: f64,
    pub title: String,
}

#[derive(Default)]
pub struct Cell {
    text: String,
    note: String,
    level: String,
    bar: Vec<Part>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Cell {
    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    fn prose(&self) -> Prose {
        Prose(self.text.clone())
    }

    pub fn at(self, level: &str) -> Self {
        Self { level: level.to_string(), ..self }
    }

    pub fn with_parts(self, bar: Vec<Part>) -> Self {
        Self { bar, ..self }
    }

    pub fn with_bar(self, value: f64, whole: f64) -> Self {
        let share = if whole > 0.0 { (value / whole).min(1.0) } else { 0.0 };
        self.with_parts(vec![Part { class: "busy", share, title: String::new() }])
    }
}

struct Row {
    class: &'static str,
    cells: Vec<Cell>,
}

#[derive(Template)]
#[template(path = "table.html")]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Row>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// The class is "", "slowest" or "total".
    pub fn add(&mut self, class: &'static str, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(Row { class, cells: cells.into_iter().collect() });
    }
}
