"""The small interfaces through which the daemon touches the world."""
