"""What concrete is, said once."""
