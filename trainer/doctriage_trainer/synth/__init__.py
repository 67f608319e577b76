"""A seeded corpus of generated documents, with their gold and their known features."""

from doctriage_trainer.synth.corpus import write_corpus

__all__ = ["write_corpus"]
