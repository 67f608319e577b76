"""The two-stage span model: a tagger, and a linker. It needs the `spans` extra."""
