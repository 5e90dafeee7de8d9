"""What the terminal does, as state machines: (event, time) -> actions. No I/O."""
