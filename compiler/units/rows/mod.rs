//! The units of which a Softmax and a norm are made, beside forks and pools.

mod deviation;
mod exponential;
mod mask;
mod product;
mod quotient;
mod recurrence;
mod row_scalar;
mod square_root;

pub use deviation::Deviation;
pub use exponential::Exponential;
pub use mask::Mask;
pub use product::{Factors, Product};
pub use quotient::Quotient;
pub use square_root::SquareRoot;
