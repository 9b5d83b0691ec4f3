"""What every write goes through."""
