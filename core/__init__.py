"""The negprobe engine: suite -> runner -> scorer -> store -> stats -> figures -> page."""

__version__ = "0.1.0"
