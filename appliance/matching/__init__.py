"""Templates, distances and thresholds. No I/O."""
