"""Stepping through a forward and a backward pass."""
