"""How far reviewers agree, and how an extractor compares with them."""
