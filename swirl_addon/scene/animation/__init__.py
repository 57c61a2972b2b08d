"""Keys, drivers, time and ramps."""
