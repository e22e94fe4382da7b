"""Fits the factors of the cost model to Yosys, on generated layers. Prints Markdown tables."""
