"""Users' arrays, tables and texts."""
