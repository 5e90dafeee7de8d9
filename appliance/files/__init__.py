"""Readers for the files that users and the product hand to each other."""
