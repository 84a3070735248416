"""What the mathematics predicts."""
