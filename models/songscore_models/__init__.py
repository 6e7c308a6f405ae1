"""Gathers audio, labels it, trains the built-in pack and exports it."""
