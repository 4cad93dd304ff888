from importlib import import_module

from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "services.audit"

    def ready(self) -> None:
        import_module("services.audit.receivers")
