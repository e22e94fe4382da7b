//! How figures and lists are written in text.

use serde_json::Value;

use super::table::figure;

/// A list names this many items, and counts the others.
const MOST_LISTED: usize = 4;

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

pub fn or_dash(value: Option<f64>, write: impl Fn(f64) -> String) -> String {
    value.map_or("-".to_string(), write)
}

/// A report's figure, if it has one.
pub fn cell(value: &Value) -> String {
    or_dash(value.as_f64(), figure)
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
