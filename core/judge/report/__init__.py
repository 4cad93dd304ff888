"""A judgement for people to read, and for code hosts to show."""
