//! Where the cycles go.
