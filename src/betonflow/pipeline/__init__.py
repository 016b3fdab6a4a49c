"""The paths, facts and fingerprints that rules ask for."""
