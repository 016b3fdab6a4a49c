"""From a spreadsheet to a project: what `init` decides, and what `check` reports."""
