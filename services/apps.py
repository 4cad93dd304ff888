from importlib import import_module

from django.apps import AppConfig


class ServicesConfig(AppConfig):
    name = "services"

    def ready(self) -> None:
        for app in ("audit", "spending", "webhooks", "remotes"):
            import_module(f"services.{app}.receivers")
