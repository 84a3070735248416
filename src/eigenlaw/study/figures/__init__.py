"""One module per figure, named by its id. docs/figures.md says what a module defines."""
