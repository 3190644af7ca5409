"""Further pre-training on sentences that contain a negation."""
