//! The change of folding that helps most.
