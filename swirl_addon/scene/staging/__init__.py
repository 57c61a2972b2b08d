"""Bakes several objects as a camera sees them: by rendering, or as a stack of effects."""
