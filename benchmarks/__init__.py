"""The benchmarks. Each measures wgk and a baseline in the same run."""
