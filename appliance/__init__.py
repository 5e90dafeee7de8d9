"""Handgate: firmware for a hand-geometry terminal."""
