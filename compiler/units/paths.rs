//! The longest combinational paths of a unit, in the nanoseconds of its family's delay model.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Paths {
    /// From one of its registers to another.
    pub inside: f64,
    /// From the data of an input stream to a register.
    pub from_input: f64,
    /// From a register to the data of an output stream.
    pub to_output: f64,
    /// From an input's data to an output's, if no register lies between them.
    pub through: Option<f64>,
}
