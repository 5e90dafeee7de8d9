"""Imported by the process that a soak's commands are forked from."""

from tests.soak import inside

inside.warm_up()
