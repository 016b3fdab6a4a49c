"""What the notebooks say, and their rendering to HTML."""
