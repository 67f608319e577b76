"""Marked fragments of a text: their offsets, their words, and quotations anchored to them."""
