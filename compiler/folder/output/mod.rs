//! Changes an output folder, so that only files as pleat wrote them are replaced or removed, and neither another
//! command nor an interruption finds it half changed. `docs/output-folder.md` has the rules.

mod area;
mod change;
mod file;
mod install;
pub mod lock;
mod manifest;
mod released;
mod reservation;
mod results;

pub use change::recover;
pub use file::{as_written, digest, digest_at, is_taken, remove, replace, replace_from, set_aside};
pub use install::{GivenFolding, install, install_copy};
pub use manifest::{Digests, MANIFEST_FILE, Manifest, is_within_folder};
pub use reservation::{Reservation, reserve};
pub use results::{Results, read_result};

pub const FOLDING_FILE: &str = "folding.yaml";
pub const WAVEFORM_FILE: &str = "sim/waveform.fst";
pub const DESIGN_FILE: &str = "state/design.json";
