"""Every write and every transaction, a module an area."""
