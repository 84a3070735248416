"""Inputs: Gaussian rows, Zipf text and real text."""
