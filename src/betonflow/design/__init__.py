"""Mix design: the least CO₂ or cost that meets a strength, among the tested mixes."""
