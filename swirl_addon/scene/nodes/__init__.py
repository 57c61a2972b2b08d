"""Graphs as node groups."""
