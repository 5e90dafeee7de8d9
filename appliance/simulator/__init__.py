"""The hardware interfaces over a rendered board or replayed photographs."""
