//! The core, packaged for other people's designs.
