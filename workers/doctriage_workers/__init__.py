"""Actors, the broker, the clock, readers, extractors and the review queue."""
