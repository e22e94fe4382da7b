//! The formulas of throughput, the roofline and speed-ups.
