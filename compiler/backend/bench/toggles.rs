//! The testbench that counts toggles.
