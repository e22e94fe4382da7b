//! The arguments of `pleat power`.

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        Err(Error::input("usage", "`pleat power` is not built yet", "see `pleat --help`"))
    }
}
