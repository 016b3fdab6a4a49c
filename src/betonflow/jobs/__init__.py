"""Running what a rule asks for: a function of the library, in a worker process."""
