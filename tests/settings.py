"""The product's settings, with a home of their own and nothing of the developer's install."""

import atexit
import os
import shutil
import socket
import tempfile

for name in [name for name in os.environ if name.startswith("PLAYPROOF_")]:
    if not name.startswith(("PLAYPROOF_TEST_", "PLAYPROOF_SANDBOX", "PLAYPROOF_TOOLCHAIN")):
        del os.environ[name]
os.environ["PLAYPROOF_HOME"] = tempfile.mkdtemp(prefix="playproof-tests-")
os.environ["PLAYPROOF_PICTURES"] = "off"  # The tests of pictures turn them on.
# A port of our own that takes no connection, so that no test asks the real host for a Godot.
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
os.environ["PLAYPROOF_GODOT_MIRROR"] = f"http://127.0.0.1:{_closed.getsockname()[1]}"
if database := os.environ.get("PLAYPROOF_TEST_DATABASE_URL"):
    os.environ["PLAYPROOF_DATABASE_URL"] = database
atexit.register(shutil.rmtree, os.environ["PLAYPROOF_HOME"], ignore_errors=True)

from playproof.settings import *  # noqa: E402, F403
from playproof.settings import DATABASES, HOME  # noqa: E402

# A file, not memory: jobs and live servers use the database from other threads.
if "PLAYPROOF_DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "tests.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Every test's first user has the same id, so their requests would add up.
READS_A_MINUTE = 0
