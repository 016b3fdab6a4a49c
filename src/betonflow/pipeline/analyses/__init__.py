"""The tables and figures of each analysis. An analysis only selects fits and summarises them."""
