"""Results as document blocks, and the writers that need no Qt."""
