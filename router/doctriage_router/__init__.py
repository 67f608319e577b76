"""Features, evidence and the decision. Pure functions: no I/O."""
