"""Faster forward passes for the architectures that we know. They change no answer."""
