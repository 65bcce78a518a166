"""What the benchmarks, experiments and recipes share. They never import each other."""
