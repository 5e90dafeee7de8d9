"""Made-up pictures of hands with known outlines, from which the locator learns."""
