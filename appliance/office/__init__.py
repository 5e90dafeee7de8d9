"""What the shell and the console both do to a terminal's records. Nothing here prints."""
