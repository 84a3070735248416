"""Jobs that several figures share. Each module holds what its jobs run and the functions that name them."""
