"""Signing the install in to ChatGPT, with a code that an administrator enters there."""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from django.db import connection
from django.utils.translation import gettext as _
from pydantic import BaseModel

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import require_administrator
from services.providers.codex.server import app_server, home, signed_in
from workspace.atomic_write import write_whole
from workspace.errors import BadInput, PlayproofError

CODE_SECONDS = 15 * 60


class Account(BaseModel):
    installed: bool = True
    signed_in: bool = False
    email: str = ""
    code: str = ""
    """To be entered at `url`, while a sign-in is under way."""
    url: str = ""
    problem: str = ""


def account_of(user: User) -> Account:
    require_administrator(user)
    account = Account()
    with suppress(FileNotFoundError):
        account = Account.model_validate_json(_file().read_bytes())
        if time.time() > _file().stat().st_mtime + CODE_SECONDS:
            account.code = account.url = ""
    account.installed, account.signed_in = bool(find_spec("codex_cli_bin")), signed_in()
    return account


def start_sign_in(user: User) -> Account:
    """Returns once there is a code. A thread then waits for it to be entered."""
    if account_of(user).signed_in:
        raise BadInput(_("Codex is signed in. Sign out first."))
    shown: Future[None] = Future()
    threading.Thread(target=_sign_in, args=[user, shown], name="sign-in", daemon=True).start()
    shown.result()
    return account_of(user)


def sign_out(user: User) -> Account:
    require_administrator(user)
    if signed_in():
        with app_server() as server:
            server.ask("account/logout")
        audit.record(user, "codex.signed_out", "")
    _file().unlink(missing_ok=True)
    return account_of(user)


def _sign_in(user: User, shown: Future[None]) -> None:
    try:
        with app_server() as server:
            login = server.ask("account/login/start", type="chatgptDeviceCode")
            _note(Account(code=login["userCode"], url=login["verificationUrl"]))
            shown.set_result(None)
            wanted = lambda: account_of(user).code == login["userCode"]  # noqa: E731
            if (outcome := server.wait_for("account/login/completed", wanted)) is None:
                return
            if not outcome["success"]:
                raise BadInput(outcome["error"])
            _note(Account())
            audit.record(user, "codex.signed_in", "")
            with suppress(PlayproofError):
                _note(
                    Account(email=(server.ask("account/read")["account"] or {}).get("email") or "")
                )
    except Exception as error:
        if shown.done():
            _note(Account(problem=str(error)))
        else:
            shown.set_exception(error)
    finally:
        connection.close()


def _file() -> Path:
    """A file, so that every web process sees the same."""
    return home() / "account.json"


def _note(account: Account) -> None:
    write_whole(_file(), account.model_dump_json().encode())
