//! The setting `arithmetic`.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::suggest;

/// How the circuits of adders and multipliers are written. The design is the same for both.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArithmeticStyle {
    /// Gate by gate, shaped for Yosys.
    Structural,
    /// As plain sums and products, for a vendor's tools to map and retime.
    Behavioural,
}

impl ArithmeticStyle {
    pub const NAMES: [&str; 2] = ["structural", "behavioural"];
}

impl FromStr for ArithmeticStyle {
    /// The remedy.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "structural" => Ok(Self::Structural),
            "behavioural" | "behavioral" => Ok(Self::Behavioural),
            _ => Err(suggest(text, Self::NAMES)),
        }
    }
}
