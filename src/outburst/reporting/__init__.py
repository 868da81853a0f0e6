"""Results for people: the report, and the papers' tables and figures."""
