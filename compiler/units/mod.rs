//! The hardware units. Each unit's file has its parameters, its timing, its cost and the contents of its memories.
//! Its Verilog is in `hdl-templates/units`.

pub mod abreast;
pub mod arithmetic;
pub mod bank;
pub mod carry;
pub mod credit_queue;
pub mod dot;
pub mod downsizer;
pub mod elementwise;
pub mod encoding;
pub mod fifo;
pub mod fork;
mod format;
pub mod gated_sum;
pub mod gearbox;
pub mod instance;
pub mod line_buffer;
pub mod looped;
pub mod matmul;
pub mod matvec;
pub mod max_plus;
pub mod memory;
pub mod padding;
pub mod parts;
pub mod paths;
mod pattern;
pub mod pick;
pub mod pipeline_end;
pub mod pixel_groups;
pub mod pool;
pub mod port_lanes;
pub mod repeated;
pub mod requant;
pub mod rows;
pub mod serial_gated_sum;
pub mod slice;
pub mod stages;
mod stored_pattern;
pub mod subgraph;
pub mod tap_registers;
pub mod topk;
mod unit;
pub mod unrolled;
pub mod upsizer;

pub use format::Format;
pub use unit::{GEARBOX, Movement, Unit};
