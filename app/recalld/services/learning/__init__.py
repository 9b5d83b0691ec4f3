"""What use teaches: feedback and decay."""
