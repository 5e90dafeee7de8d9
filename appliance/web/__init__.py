"""The console and its API. It has no devices: it asks the daemon, over its socket."""
