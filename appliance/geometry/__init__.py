"""The rig, the hand's parts and what is measured: terms that all share, without vision's weight."""
