"""The frame cache in a scene: the image sequence that renders play in place of a user's shader."""
