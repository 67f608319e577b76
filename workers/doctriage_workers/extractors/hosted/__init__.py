"""Extractors that ask a model over HTTP: one core, and a small file for each API."""
