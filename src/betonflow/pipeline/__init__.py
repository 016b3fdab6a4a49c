"""What the Snakemake rules ask: which files, from which inputs, by which code."""
