"""Records, tasks, typed values, scoring and the store: what every other package builds on."""
