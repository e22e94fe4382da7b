"""What the benchmarks and the cost fit share: running pleat, keeping results, and printing tables."""
