"""The desktop window: `state` holds what it knows, with no Qt, and `widgets` show it."""
