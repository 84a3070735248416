"""Exponents, local slopes and crossovers."""
