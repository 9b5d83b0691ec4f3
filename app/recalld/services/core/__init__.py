"""What every feature needs: access, the one write path, redaction, jobs and the runtime."""
