"""A terminal's home folder: its settings, people, templates and journal."""
