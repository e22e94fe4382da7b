"""FINN's RTL for one dense layer, simulated and synthesized beside pleat's."""
