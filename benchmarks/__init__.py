"""Speed and memory, each beside its baseline. Run `python -m benchmarks --help` in the checkout."""
