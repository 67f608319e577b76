"""The operations that the client offers, and through it the command line and the API."""
