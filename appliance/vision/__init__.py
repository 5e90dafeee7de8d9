"""Frames in; millimetres, or a reason to place the hand again, out. No I/O."""
