"""A module for each page: its controls, and its view."""
