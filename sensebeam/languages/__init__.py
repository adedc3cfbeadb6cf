"""Languages other than English. Each has words of its own for WordNet 3.0's synsets."""
