//! The benchmark scenarios and the roofline.
