//! The integer objects that layers and hardware units are both described with.
//!
//! Every stream carries unsigned codes. Signs, zero points and scales live in the biases and maps.

mod classes;
mod coefficients;
pub mod gated_sum;
pub mod map;
pub mod matmul;
mod matrix;
mod ramp;
mod range;
mod reduction;
pub mod reload_limits;
mod row_classes;
mod row_mask;
pub mod separable;
pub mod series;
mod stream;
pub mod weight_set;
pub mod window;

pub use classes::Classes;
pub use coefficients::Coefficients;
pub use matrix::Matrix;
pub use ramp::{MAX_SHIFT, Ramp};
pub use range::{MAX_CODE_BITS, Range};
pub use reduction::Reduction;
pub use row_classes::RowClasses;
pub use row_mask::RowMask;
pub use separable::Separable;
pub use stream::Stream;
