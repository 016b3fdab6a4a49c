"""From a table to a first study: what `init` decides, and what `check` reports."""
