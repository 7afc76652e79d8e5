"""Tests any function with the signature of torch's scaled_dot_product_attention."""
