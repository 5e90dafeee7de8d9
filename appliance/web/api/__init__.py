"""The JSON API. The pages read through these same functions, and their forms post to them."""
