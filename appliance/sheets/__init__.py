"""Time cards, written out for people and spreadsheets to read."""
