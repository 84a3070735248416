"""What every other folder needs: errors, array checks, random streams and files."""
