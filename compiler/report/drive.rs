//! What the driver saw.
