"""The language: text to tokens, tokens to a typed tree, and that tree as safe text again."""

MOST_TURNS = 100_000  # of capped loops in one sample, with the loops inside them
