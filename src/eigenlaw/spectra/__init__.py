"""Streaming covariances and their spectra."""
