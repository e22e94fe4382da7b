"""Measures builds, and the cycles, size, clock and estimates of designs. Prints Markdown tables."""
