//! Prose and tables that print on a terminal or as Markdown, and the ways in which their figures are written.

use crate::report::table::{figure, render};

/// A list names this many items, and counts the others.
const MOST_LISTED: usize = 4;

pub enum Part {
    Heading(String),
    Text(String),
    /// The rows, the first being the header, and how many columns are text.
    Table(Vec<Vec<String>>, usize),
    /// A language, and lines in it.
    Code(&'static str, Vec<String>),
}

pub fn terminal(parts: &[Part]) -> String {
    let part = |part: &Part| match part {
        Part::Heading(text) => format!("{text}\n{}", "-".repeat(text.chars().count())),
        Part::Text(text) => text.clone(),
        Part::Table(rows, text_columns) => render(rows.clone(), *text_columns),
        Part::Code(_, lines) => format!("    {}", lines.join("\n    ")),
    };
    parts.iter().map(part).collect::<Vec<_>>().join("\n\n")
}

pub fn markdown(title: &str, parts: &[Part]) -> String {
    // The names in a user's CSV file can hold anything.
    let escape = |cell: &String| {
        ["\\", "|", "<", "`", "*", "["].iter().fold(cell.clone(), |cell, mark| cell.replace(mark, &format!("\\{mark}")))
    };
    let part = |part: &Part| match part {
        Part::Heading(text) => format!("## {text}"),
        Part::Text(text) => text.replace('\n', "  \n"),
        Part::Table(rows, text_columns) => {
            let mut rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(escape).collect()).collect();
            let rule = (0..rows[0].len()).map(|column| if column < *text_columns { "---" } else { "---:" });
            rows.insert(1, rule.map(str::to_string).collect());
            rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
        }
        Part::Code(language, lines) => format!("```{language}\n{}\n```", lines.join("\n")),
    };
    parts.iter().fold(format!("# {title}\n"), |text, next| format!("{text}\n{}\n", part(next)))
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn times(factor: f64) -> String {
    format!("{}x", significant(factor))
}

/// Three digits of a small number, and all whole digits of a large one.
pub fn significant(value: f64) -> String {
    if value.abs() >= 100.0 || !value.is_normal() {
        return figure(value.round());
    }
    let decimals = (2.0 - value.abs().log10().floor()) as usize;
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_string()
}

pub fn or_dash(value: Option<f64>, write: fn(f64) -> String) -> String {
    value.map_or("-".to_string(), write)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", figure(count as f64), if count == 1 { "" } else { "s" })
}

pub fn listed(items: &[String]) -> String {
    match items {
        [] => "nothing".to_string(),
        [only] => only.clone(),
        [others @ .., last] if items.len() <= MOST_LISTED + 1 => format!("{} and {last}", others.join(", ")),
        _ => format!("{} and {} more", items[..MOST_LISTED].join(", "), items.len() - MOST_LISTED),
    }
}

#[test]
fn small_and_large_figures_keep_their_digits() {
    let written = [0.000_840_4, 0.25, 3.996, 20.0, 99.96, 100.0, 12_345.6, 0.0].map(significant);
    assert_eq!(written, ["0.00084", "0.25", "4", "20", "100", "100", "12,346", "0"]);
}
