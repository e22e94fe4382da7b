//! `pleat drive`
