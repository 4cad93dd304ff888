"""Verdicts on one tree, and the judgement of a candidate against its base."""
