"""Exports as LaTeX: floats for a paper, and long listings for an appendix."""
