"""The routes under /api/. Each is thin over the client or the service layer."""
