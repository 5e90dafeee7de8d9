"""Timing the product on the machine at hand. `benchmarks/` adds real photographs and peers."""
