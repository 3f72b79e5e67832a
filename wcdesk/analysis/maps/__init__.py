"""Maps by spatial and space-time kriging."""
