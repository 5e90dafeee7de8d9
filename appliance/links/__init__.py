"""What talks to other systems. It runs apart from the door loop, which never waits for it."""
