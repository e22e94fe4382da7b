//! What a folding file says of a layer beside its folding: where it goes, and what watches its output.

use crate::error::{Result, suggest};
use crate::yaml::{Entry, Tree};

pub const SITE_KEYS: [&str; 4] = ["device_id", "slr", "mem_port", "output_hook"];
const MOST: usize = u16::MAX as usize;

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub device_id: Option<usize>,
    /// The file and line of the `device_id`.
    pub place: String,
    pub slr: Option<usize>,
    pub mem_port: Option<String>,
    pub has_checksum: bool,
}

impl Site {
    /// For an entry with one of `SITE_KEYS`.
    pub fn set(&mut self, entry: &Entry) -> Result<()> {
        // FINN leaves an `slr` open with -1, and a `mem_port` with "".
        let is_open = |mark: &str| ["auto", mark].contains(&entry.text().as_str());
        let number = |mark: &str| (!is_open(mark)).then(|| entry.count(0, MOST)).transpose();
        match entry.key.as_str() {
            "device_id" => (self.device_id, self.place) = (number("auto")?, entry.place.clone()),
            "slr" => self.slr = number("-1")?,
            "output_hook" => {
                self.has_checksum = match entry.text().as_str() {
                    "checksum" => true,
                    "none" | "" => false,
                    text => {
                        let message = format!("`output_hook` cannot be `{text}`");
                        return Err(entry.fault(message, suggest(text, ["checksum", "none"])));
                    }
                }
            }
            _ if is_open("") => self.mem_port = None,
            _ if matches!(entry.value, Tree::Other(_)) => self.mem_port = Some(entry.written()),
            _ => {
                return Err(
                    entry.fault(format!("`mem_port` is `{}`", entry.text()), "use one name, such as \"DDR[0]\"")
                );
            }
        }
        Ok(())
    }

    /// What is set, as `key: value`.
    pub fn pairs(&self) -> impl Iterator<Item = String> {
        let hook = self.has_checksum.then_some("checksum");
        let values: [serde_json::Value; 4] =
            [self.device_id.into(), self.slr.into(), self.mem_port.clone().into(), hook.into()];
        SITE_KEYS.into_iter().zip(values).filter(|pair| !pair.1.is_null()).map(|(key, value)| format!("{key}: {value}"))
    }
}
