"""What a created game has to show when it is played: the terms, the evidence and the report."""
