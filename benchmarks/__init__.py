"""Timings. docs/speed.md has the figures; nothing here runs in CI."""
