"""`betonflow monitor`: command.py runs the review, and page.py lays it out as one HTML page."""
