"""Reading and replacing the states inside a model."""
