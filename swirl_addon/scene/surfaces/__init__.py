"""Effects that are materials."""
