"""Finding a model's files, identifying them and loading them."""
