"""Reading the files that users supply."""
