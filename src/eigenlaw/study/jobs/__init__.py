"""The jobs that several figures share: for each, a function that names it and the function that it runs."""
