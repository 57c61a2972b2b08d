"""Ready-made objects and scenes."""
