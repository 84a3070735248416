"""One style and the reusable panels."""
