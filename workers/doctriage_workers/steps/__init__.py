"""What each actor does with its lease, as plain functions that need no broker."""
