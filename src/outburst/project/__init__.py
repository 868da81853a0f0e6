"""A project as a whole: making it, its settings, its stamps and its history."""
