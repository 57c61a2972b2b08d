"""Screen effects in a render."""
