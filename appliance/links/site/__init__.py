"""Keeps a terminal in step with the others, through a PostgreSQL database."""
