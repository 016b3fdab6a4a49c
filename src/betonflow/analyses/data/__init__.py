"""What every run says about its data."""
