"""Hard inputs for functions: other values, strides and shapes, and the rule that judges the answers to them."""
