//! Toggles and watts.
