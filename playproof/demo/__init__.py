"""`playproof demo`: sample games with a fault, and a recording of a model that mends each."""
