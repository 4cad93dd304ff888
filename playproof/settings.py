"""Django's settings, from the environment. With nothing set, they give the embedded default."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from playproof.home import home, stored_key
from workspace.errors import BadInput


def _setting(name: str, pattern: str, form: str) -> str:
    """Empty if it is not set. The message does not quote it, as it may hold a password."""
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value):
        raise BadInput(f"{name} has to be {form}.")
    return value


HOME = home()
SECRET_KEY = stored_key("signing")
ENCRYPTION_KEY = stored_key("encryption")

# The address at which people reach a team's install. Without one, only loopback is served.
PUBLIC_URL = _setting(
    "PLAYPROOF_PUBLIC_URL", r"https?://[^/?#@\s]+/*", "like https://example.com, with no path"
).rstrip("/")
# Games are played at its subdomains.
PREVIEW_DOMAIN = (os.environ.get("PLAYPROOF_PREVIEW_DOMAIN") or "localhost").lower().lstrip("*.")
REDIS_URL = _setting("PLAYPROOF_REDIS_URL", "rediss?://.+", "like redis://host:6379/0")
# Whether each candidate is rendered beside its base, which takes a few seconds.
PICTURES = _setting("PLAYPROOF_PICTURES", "on|off", "on or off") != "off"
# How many people each process that runs games may stream one to at once.
STREAMS = int(_setting("PLAYPROOF_STREAMS", r"\d{1,3}", "a number, or 0 for none") or 2)

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
OWN_URL = PUBLIC_URL or "http://127.0.0.1:7529"
"""For links that no request asked for. A server with no public address puts its own here."""
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if SESSION_COOKIE_SECURE:
    # A game on a sibling domain cannot set a cookie with this prefix.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-sessionid", "__Host-csrftoken"

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "playproof.sqlite3",
        "OPTIONS": {
            # A transaction that reads and then writes fails at once unless it locks first.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL",
        },
    }
}
_DATABASE_FORM = "like postgres://user:password@host/name, with the password percent-encoded"
if database_url := _setting("PLAYPROOF_DATABASE_URL", "postgres(ql)?://.+", _DATABASE_FORM):
    try:
        DATABASES["default"] = dj_database_url.parse(database_url, conn_health_checks=True)
    except ValueError:
        raise BadInput(f"PLAYPROOF_DATABASE_URL has to be {_DATABASE_FORM}.") from None
    # The pool doubles its wait between attempts until `reconnect_timeout`, and then starts afresh.
    _pool = {"min_size": 2, "max_size": 32, "reconnect_timeout": 4, "timeout": 10}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = _pool

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if REDIS_URL:
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        # redis-py would otherwise drop an idle subscription after five seconds.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": None}]},
    }

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "services.accounts",
    "services.jobs",
    "services.projects",
    "services.tasks",
    "services.providers",
    "services.previews",
    "services.assets",
    "services.editor",
    "services.audit",
    "services.skills",
    "services.mcp",
    "services.spending",
    "services.webhooks",
    "services.remotes",
    "services.bugs",
    "web.portal",
]
MIDDLEWARE = [
    "web.previews.middleware.serve_previews",
    "web.metrics.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "web.static_files.StaticFiles",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "web.portal.middleware.content_security_policy",
]

OIDC_URL = os.environ.get("PLAYPROOF_OIDC_URL", "").rstrip("/")
OIDC_NAME = os.environ.get("PLAYPROOF_OIDC_NAME") or "SSO"
if OIDC_URL:
    INSTALLED_APPS += ["allauth", "allauth.account", "allauth.socialaccount"]
    INSTALLED_APPS += ["allauth.socialaccount.providers.openid_connect"]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(PUBLIC_URL).scheme or "http"
    SOCIALACCOUNT_ADAPTER = "web.portal.single_sign_on.Adapter"
    _identity_provider = {
        "provider_id": "sso",
        "name": OIDC_NAME,
        "client_id": os.environ.get("PLAYPROOF_OIDC_CLIENT_ID", ""),
        "secret": os.environ.get("PLAYPROOF_OIDC_CLIENT_SECRET", ""),
        "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_identity_provider]}}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "projects"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
ROOT_URLCONF = "web.urls"
READS_A_MINUTE = int(_setting("PLAYPROOF_RATE_LIMIT", r"\d+", "a number, or 0 for none") or 6000)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "web.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "web.api.parsers.JsonParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "web.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "web.api.errors.handle",
    # An error may quote its input, and half a surrogate pair can only be sent as an escape.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Playproof",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay inline, so a new one cannot rename another.
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}
AUTH_USER_MODEL = "accounts.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).parent.parent / "web" / "locale"]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

JSON_LOGS = _setting("PLAYPROOF_LOG_FORMAT", "text|json", "text or json") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "playproof.logs.JsonFormatter"},
    },
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "json" if JSON_LOGS else "plain"}
    },
    # Only Playproof's own: libraries log whole URLs, which may hold keys.
    "loggers": {
        name: {"level": "INFO" if JSON_LOGS else "WARNING"}
        for name in ("playproof", "web", "workers", "services")
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
}
