"""The HTML page that `handgate evaluate` writes."""
