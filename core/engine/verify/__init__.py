"""Checking stored rows by code that shares nothing with the scorers."""
