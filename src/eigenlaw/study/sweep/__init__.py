"""One study for each value of some keys, and a summary across them."""
