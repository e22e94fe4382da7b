//! The limits on input and on generated hardware. `docs/limits.md` lists them.
