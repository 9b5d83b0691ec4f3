"""HTTP routes. They translate requests and leave the work to services."""
