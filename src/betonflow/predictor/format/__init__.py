"""The model file: its versions, and the migration between them."""
