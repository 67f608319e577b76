"""Evidence for and against each cell of an answer, and its weighing."""
