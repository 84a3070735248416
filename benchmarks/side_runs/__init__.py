"""The side runs and refits that docs/results.md quotes, with one module for each part of that page."""
