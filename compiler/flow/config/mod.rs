//! The settings of a build, from its flags and its build file, and the stages that the file asks for.

mod board;
pub mod file;
mod finn;
mod settings;
mod stages;
pub mod values;

pub use settings::Settings;
pub use stages::LEVELS;
