"""Makes the fitted files that the package ships."""
