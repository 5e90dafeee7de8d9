"""Training and evaluation. The daemon never imports it."""
