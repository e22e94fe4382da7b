//! Figures as the page writes them.

use serde_json::Value;

use crate::report::table::figure;

/// Stands for a figure that does not apply.
pub const NONE: &str = "–";

/// In three significant digits, with the prefix of its size ahead of the `unit`.
pub fn prefixed(value: f64, unit: &str) -> String {
    const PREFIXES: [&str; 11] = ["a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T"];
    const PLAIN: i32 = 6;
    let scientific = format!("{value:.2e}");
    let Some((digits, power)) = scientific.split_once('e') else { return NONE.to_string() };
    let power: i32 = power.parse().unwrap_or(0);
    let step = (power.div_euclid(3) + PLAIN).clamp(0, PREFIXES.len() as i32 - 1);
    let scaled = digits.parse().unwrap_or(0.0) * 10f64.powi(power - 3 * (step - PLAIN));
    format!("{}\u{a0}{}{unit}", figure(scaled), PREFIXES[step as usize]).trim_end().to_string()
}

pub fn microseconds(time: f64) -> String {
    prefixed(time / 1e6, "s")
}

pub fn tops(rate: f64) -> String {
    prefixed(rate * 1e12, "OPS")
}

/// With no more decimals than tell something.
pub fn amount(value: f64) -> String {
    match value.abs() {
        100.0.. => figure(value.round()),
        ..0.1 if value != 0.0 => format!("{value:.*}", (1.0 - value.abs().log10().floor()) as usize),
        _ => figure(value),
    }
}

pub fn percent(share: f64) -> String {
    // Only the whole is 100%, and only nothing is 0%.
    match 100.0 * share {
        0.0 => "0%".to_string(),
        ..0.1 => "<0.1%".to_string(),
        near @ (..9.95 | 99.5..99.95 | 100.05..100.5) => format!("{near:.1}%"),
        other => format!("{}%", figure(other.round())),
    }
}

pub fn signed_percent(share: f64) -> String {
    format!("{}{:.1}%", if share < 0.0 { "−" } else { "+" }, 100.0 * share.abs())
}

/// A report's figure, if it has one.
pub fn shown(value: &Value, write: impl Fn(f64) -> String) -> String {
    value.as_f64().map_or(NONE.to_string(), write)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_that_rounds_up_takes_the_next_prefix() {
        let written =
            [999.6, 1523.88e-6, 0.0, 4.2e-13, f64::NAN].map(|value| prefixed(value, "s").replace('\u{a0}', " "));
        assert_eq!(written, ["1 ks", "1.52 ms", "0 s", "420 fs", NONE]);
    }

    #[test]
    fn a_share_is_not_rounded_to_all_or_nothing() {
        assert_eq!([0.0, 0.0004, 0.034, 0.5, 0.997, 1.0].map(percent), ["0%", "<0.1%", "3.4%", "50%", "99.7%", "100%"]);
    }
}
