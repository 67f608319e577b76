"""SQL is the only truth: SQLite when embedded, PostgreSQL for several machines."""
