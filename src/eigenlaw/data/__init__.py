"""The study's inputs: Gaussian rows, Zipf text, the corpus and image patches."""
