//! `pleat sim --serve`
