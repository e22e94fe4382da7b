//! `pleat bench`
