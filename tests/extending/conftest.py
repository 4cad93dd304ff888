from tests.api.conftest import address, administrator, api, bearer  # noqa: F401
from tests.browser import chromium, portal, signed_in  # noqa: F401
