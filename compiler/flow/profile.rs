//! `pleat profile`
