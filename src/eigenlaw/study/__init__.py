"""The study: its jobs, its figures and their claims."""
