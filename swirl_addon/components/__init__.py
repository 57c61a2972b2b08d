"""The features of an effect in a scene, one to a file or folder. See `scene/component.py`."""
