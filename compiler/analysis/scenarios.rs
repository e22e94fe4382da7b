//! Latency and throughput under a load.
