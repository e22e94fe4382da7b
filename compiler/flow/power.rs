//! `pleat power`
