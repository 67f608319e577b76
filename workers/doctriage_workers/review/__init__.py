"""The review queue: assignments, claims, and the gold that comes of them."""
