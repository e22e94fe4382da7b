//! `pleat bitstream`
