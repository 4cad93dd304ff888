"""The command and the wiring: settings, ASGI, Celery and the embedded server."""
