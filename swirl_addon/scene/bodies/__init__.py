"""The way from a body's GLSL to a modifier and a material."""
