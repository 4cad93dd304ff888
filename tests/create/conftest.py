from tests.api.conftest import api, bearer  # noqa: F401
from tests.assets.conftest import providers  # noqa: F401
from tests.browser import chromium, portal, portal_server, served_model, signed_in  # noqa: F401
