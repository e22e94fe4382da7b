//! The table of a sweep: as CSV, as JSON and as text.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Value, json};

use super::point::POINTS;
use super::record::{Figures, Record, Status};
use crate::error::{Error, Result};
use crate::folder::output::{digest, digest_at, is_taken, lock, replace, set_aside};
use crate::progress;
use crate::report::number::Plain;
use crate::report::{table, wording};
use crate::settings::BuildLevel;
use crate::settings::sweep_file::Label;

const CSV: &str = "results.csv";
const JSON: &str = "results.json";

/// A figure that a terminal has room for.
struct Column {
    name: &'static str,
    level: &'static str,
    figure: fn(&Figures) -> Option<Plain>,
}

const SHOWN: [Column; 12] = [
    Column { name: "interval", level: "est.", figure: |figures| figures.estimated_interval_cycles },
    Column { name: "interval", level: "sim.", figure: |figures| figures.simulated_interval_cycles },
    Column { name: "latency", level: "est.", figure: |figures| figures.estimated_latency_cycles },
    Column { name: "LUT", level: "est.", figure: |figures| figures.estimated_lut },
    Column { name: "LUT", level: "synth.", figure: |figures| figures.synthesized_lut },
    Column { name: "BRAM", level: "est.", figure: |figures| figures.estimated_bram },
    Column { name: "DSP", level: "est.", figure: |figures| figures.estimated_dsp },
    Column { name: "URAM", level: "est.", figure: |figures| figures.estimated_uram },
    Column { name: "SPRAM", level: "est.", figure: |figures| figures.estimated_spram },
    Column { name: "MHz", level: "est.", figure: |figures| figures.estimated_fmax_mhz },
    Column { name: "MHz", level: "routed", figure: |figures| figures.routed_fmax_mhz },
    Column { name: "frames/s", level: "routed", figure: |figures| figures.routed_fps },
];

/// Few devices have these, so their columns are shown only where a point uses some.
const RARE: [&str; 2] = ["URAM", "SPRAM"];

/// One line of the files. Every row has every column.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    labels: IndexMap<&'a str, Option<&'a Label>>,
    status: Status,
    reached: Option<BuildLevel>,
    #[serde(flatten)]
    figures: Figures,
    reason: Option<&'a str>,
    folder: String,
}

/// One combination of the matrix.
struct Labelled {
    point: String,
    labels: IndexMap<String, Label>,
}

pub struct Results {
    folder: PathBuf,
    combinations: Vec<Labelled>,
    label_keys: IndexSet<String>,
    /// By the name of the point.
    pub(super) records: IndexMap<String, Record>,
}

/// A cell as JSON writes it, without quotes.
fn cell_text(cell: impl Serialize) -> Option<String> {
    match json!(cell) {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

/// A spreadsheet would take text with such a start, such as a model's file name, for a formula.
fn csv_cell(cell: &Value) -> String {
    match cell {
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        other => cell_text(other).unwrap_or_default(),
    }
}

/// The `csv` crate cannot serialize flattened fields, so the cells come from the rows' JSON.
fn csv(rows: &[Row]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let Value::Object(cells) = json!(row) else { unreachable!("a struct is an object") };
        if index == 0 {
            writer.write_record(cells.keys())?;
        }
        writer.write_record(cells.values().map(csv_cell))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

impl Results {
    pub(super) fn new(folder: &Path) -> Self {
        let folder = folder.to_path_buf();
        Self { folder, combinations: Vec::new(), label_keys: IndexSet::new(), records: IndexMap::new() }
    }

    pub(super) fn add_row(&mut self, point: String, labels: IndexMap<String, Label>) {
        self.label_keys.extend(labels.keys().cloned());
        self.combinations.push(Labelled { point, labels });
    }

    fn row<'a>(&'a self, Labelled { point, labels }: &'a Labelled) -> Row<'a> {
        let record = self.records.get(point);
        Row {
            labels: self.label_keys.iter().map(|key| (key.as_str(), labels.get(key))).collect(),
            status: record.map_or(Status::Pending, |record| record.status),
            reached: record.and_then(|record| record.reached),
            figures: record.map(|record| record.figures).unwrap_or_default(),
            reason: record.and_then(|record| record.reason.as_deref()),
            folder: format!("{POINTS}/{point}"),
        }
    }

    fn rows(&self) -> Vec<Row<'_>> {
        self.combinations.iter().map(|combination| self.row(combination)).collect()
    }

    /// A stamp has the digests of the table as pleat wrote it, to tell it from one that the user has edited.
    fn save(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        let points = self.folder.join(POINTS);
        let stamp = points.join(format!(".{name}.digests"));
        lock::briefly(&points.join(".results.lock"), || {
            let own =
                digest_at(&path).filter(|present| fs::read_to_string(&stamp).is_ok_and(|own| own.contains(present)));
            if own.is_none() && is_taken(&path) {
                progress::warn(set_aside(&path)?);
            }
            // With both digests, the table is known whether or not the second write succeeds.
            replace(&stamp, format!("{}\n{}", own.unwrap_or_default(), digest(contents)).as_bytes())?;
            replace(&path, contents)
        })
    }

    pub(super) fn write(&self) -> Result<()> {
        let rows = self.rows();
        self.save(CSV, &csv(&rows).map_err(Error::file("write", Path::new(CSV)))?)?;
        self.save(JSON, format!("{:#}\n", json!(rows)).as_bytes())
    }

    /// A line for each point that did not succeed.
    pub(super) fn failures(&self) -> Vec<String> {
        let failed = self.records.iter().filter(|(_, record)| record.status != Status::Ok);
        let mut lines: Vec<String> =
            failed.map(|(name, record)| format!("{name}: {}", record.reason.as_deref().unwrap_or_default())).collect();
        lines.sort();
        lines
    }

    pub fn text(&self) -> String {
        let rows = self.rows();
        let is_filled = |column: &&Column| {
            let mut figures = rows.iter().filter_map(|row| (column.figure)(&row.figures));
            figures.any(|figure| figure.0 > 0.0 || !RARE.contains(&column.name))
        };
        let columns: Vec<&Column> = SHOWN.iter().filter(is_filled).collect();
        let words: Vec<&str> = self.label_keys.iter().map(String::as_str).chain(["status"]).collect();
        let names = words.iter().copied().chain(columns.iter().map(|column| column.name));
        let levels = words.iter().map(|_| "").chain(columns.iter().map(|column| column.level));
        let mut lines: Vec<Vec<String>> = vec![names.map(String::from).collect(), levels.map(String::from).collect()];
        for row in &rows {
            let words = row.labels.values().map(cell_text).chain([cell_text(row.status)]);
            let figures = columns.iter().map(|column| Some(wording::figure((column.figure)(&row.figures)?.0)));
            lines.push(words.chain(figures).map(|cell| cell.unwrap_or("-".to_string())).collect());
        }
        let table = table::render(lines, words.len());
        format!("\n{table}\n\nWrote {} and {}", self.folder.join(CSV).display(), self.folder.join(JSON).display())
    }
}
