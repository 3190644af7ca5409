"""The negprobe engine: study -> engine -> scoring -> store -> analysis -> views."""

__version__ = "0.4.0"
