"""Checks that run in one sandbox, and the solution that they call in another. See docs/benchmarks.md."""
