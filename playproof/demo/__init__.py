"""`playproof demo`: a sample game with a fault, and a recording of a model that mends it."""
