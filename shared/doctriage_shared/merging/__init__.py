"""One gold from several reviewers."""
