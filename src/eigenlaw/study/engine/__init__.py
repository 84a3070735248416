"""Plans jobs, decides which are stale, and runs one."""
