"""The REST API. A view reads the request, calls one service function and shapes the answer."""
