"""Cross-validated figures about a task: which documents are hard, why, and at what cost."""
