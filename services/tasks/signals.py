from django.dispatch import Signal

moved = Signal()
"""Sent with `task` and its `previous` state (empty for a new one), inside the transaction."""
