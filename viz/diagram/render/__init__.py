"""A laid-out picture as SVG, PNG, PDF or DOT."""
