"""Plots of what networks learn, by matplotlib."""
