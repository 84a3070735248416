"""Writing, checking and rebuilding an archive of the study."""
