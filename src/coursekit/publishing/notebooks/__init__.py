"""The solution and student notebooks, and the sync that writes them."""
