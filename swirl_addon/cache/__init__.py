"""Draws users' shaders in a child process, and keeps their frames as files.

A shader that hangs the driver then ends only that process, and a render on Blender's own thread,
which has no GPU, can have its frames drawn as it goes.
"""
