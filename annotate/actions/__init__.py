"""Every write to the site's tables, and every transaction. There is one module for each area."""
