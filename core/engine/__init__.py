"""Asking: runs, the probe and the independent check."""
