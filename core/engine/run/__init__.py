"""A run: planning it, scoring what is missing and saving the rows."""
