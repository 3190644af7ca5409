"""Training a model further on negation, by the paper's recipe or on contrasting pairs."""
