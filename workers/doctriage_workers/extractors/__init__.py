"""Extractors: what turns a document into an answer."""
