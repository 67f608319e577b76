"""Tasks: what is asked of each document, and how an answer is typed and judged."""
