"""The built-in extractor: no key, driven by the schema, taught by gold."""
