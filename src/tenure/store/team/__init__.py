"""A server's database, on SQLite or PostgreSQL. Each statement is written once, and every row belongs to a base."""
