"""The trained reader: what goes into its network, and how to read what comes out."""
