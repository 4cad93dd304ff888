from importlib import import_module

from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "services.webhooks"

    def ready(self) -> None:
        import_module("services.webhooks.receivers")
