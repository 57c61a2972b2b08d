"""Bakes sheets and writes their sidecars. Only `sources` needs Blender."""
