//! `pleat export`
