"""Inputs: Gaussian rows, Zipf text, real text, and users' files."""
