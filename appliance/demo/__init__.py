"""The console beside a simulated terminal, with a sample site to try it on."""
