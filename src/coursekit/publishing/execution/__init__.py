"""Outputs for code cells, from the cache or from kernels."""
