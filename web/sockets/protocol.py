"""The version of the sockets' messages, agreed on as a WebSocket subprotocol."""

PROTOCOLS = ("playproof.v1",)
"""A new field or kind of event keeps the version. Removing or changing one makes the next."""

ACCESS_ENDED = 4403
TRY_AGAIN = 1011
