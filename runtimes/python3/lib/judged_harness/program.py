"""As script.py, but the program must exit with 0."""

from .script import run as main

__all__ = ["main"]
