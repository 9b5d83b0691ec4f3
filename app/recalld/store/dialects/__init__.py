"""What differs between SQLite and PostgreSQL in connecting, locking and scrubbing."""
