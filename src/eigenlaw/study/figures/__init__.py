"""One module per figure, named by its id. docs/adding-a-figure.md says what a module defines."""
