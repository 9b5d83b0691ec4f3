"""HTML, and by way of it Word files, slides and books."""
