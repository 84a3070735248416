"""Measurements of speed and accuracy. No test depends on them."""
