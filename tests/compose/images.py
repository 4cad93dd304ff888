"""Compose itself, and stand-ins for the public images, so that no test needs a registry.

One Debian system holds Python, PostgreSQL and Redis, in the major versions that
docker-compose.yml names. `python -m tests.compose.images` prepares everything.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import docker
from filelock import FileLock

from sandbox.isolation import rootfs
from sandbox.isolation.toolchain import APT_OPTIONS
from workspace.cache import cache_folder

CHECKOUT = Path(__file__).parents[2]
REPOSITORY = "playproof-stand-in"
SUITE, PYTHON = "trixie", "3.13"
PACKAGES = "python3,python3-pip,python3-venv,postgresql-17,redis-server,ca-certificates,passwd"

# What docker-compose.yml relies on in the official image.
POSTGRES_START = """#!/bin/bash
set -e
if [ "$(id -u)" = 0 ]; then
    install -d -o postgres -m 700 "$PGDATA" /var/run/postgresql
    exec setpriv --reuid postgres --regid postgres --clear-groups bash "$0" "$@"
fi
if [ ! -s "$PGDATA/PG_VERSION" ]; then
    initdb -U "$POSTGRES_USER" --pwfile "$POSTGRES_PASSWORD_FILE" -E UTF8 --no-locale --no-sync
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single -F postgres >/dev/null
    echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
    echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
fi
exec "$@"
"""
POSTGRES = """
ENV PATH=$PATH:/usr/lib/postgresql/17/bin PGDATA=/var/lib/postgresql/data
COPY start /start
ENTRYPOINT ["bash", "/start"]
"""
OFFLINE_PYTHON = """
ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels UV_OFFLINE=1 UV_FIND_LINKS=/wheels
COPY . /wheels
"""


def compose_program():
    prefix = cache_folder("tests") / "docker-compose"
    with FileLock(f"{prefix}.lock"):
        if not prefix.exists():
            if not shutil.which("micromamba"):
                raise RuntimeError("The tests get Compose from conda-forge. Install micromamba.")
            create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", prefix]
            subprocess.run([*create, "docker-compose>=2.24,<3"], check=True)
    return next(path for path in prefix.rglob("docker-compose") if path.is_file())


def stand_ins():
    """The settings that make docker-compose.yml use them."""
    api = docker.from_env(timeout=1800).api
    with FileLock(cache_folder("tests") / "stand-ins.lock"):
        base = _image(api, "base", SUITE + PACKAGES, lambda tag: _bootstrap(api, tag))

        def derived(name, steps, inputs, fill):
            def build(tag):
                with tempfile.TemporaryDirectory() as folder:
                    fill(Path(folder))
                    Path(folder, "Dockerfile").write_text(f"FROM {base}{steps}")
                    for line in api.build(folder, tag=f"{REPOSITORY}:{tag}", rm=True, decode=True):
                        assert "error" not in line, line

            return _image(api, name, base + steps + inputs, build)

        lock = (CHECKOUT / "requirements.lock").read_text()
        return {
            "PLAYPROOF_PYTHON_IMAGE": derived("python", OFFLINE_PYTHON, lock, _copy_wheels),
            "PLAYPROOF_POSTGRES_IMAGE": derived(
                "postgres",
                POSTGRES,
                POSTGRES_START,
                lambda folder: (folder / "start").write_text(POSTGRES_START),
            ),
            "PLAYPROOF_REDIS_IMAGE": base,
        }


def _image(api, name, inputs, build):
    tag = f"{name}-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}"
    if not api.images(f"{REPOSITORY}:{tag}"):
        build(tag)
    return f"{REPOSITORY}:{tag}"


def _bootstrap(api, tag):
    command = [
        *("mmdebstrap", "--quiet", "--variant=essential", "--format=tar", f"--include={PACKAGES}"),
        f"--mode={'root' if os.getuid() == 0 else 'unshare'}",
        *(f"--aptopt={option}" for option in APT_OPTIONS),
        *(f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "locale", "man")),
        "--dpkgopt=force-unsafe-io",
        '--essential-hook=mkdir -p "$1/etc/postgresql-common"',
        '--essential-hook=echo create_main_cluster=false >"$1/etc/postgresql-common/createcluster.conf"',  # noqa: E501
        "--dpkgopt=force-confold",
        *(SUITE, "-", *rootfs._host_mirror()),
    ]
    with tempfile.TemporaryFile() as system:
        subprocess.run(command, stdout=system, check=True)
        system.seek(0)
        path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
        api.import_image_from_stream(
            iter(lambda: system.read(1 << 20), b""), REPOSITORY, tag, [path]
        )


def _copy_wheels(folder):
    kept = cache_folder("tests") / f"wheels-{PYTHON}"
    resolve = ["uv", "pip", "compile", "-q", "--no-annotate", "--python-version", PYTHON]
    resolve += ["-c", "requirements.lock", "pyproject.toml", "-"]
    pins = subprocess.check_output(resolve, input="hatchling\nuv\n", cwd=CHECKOUT, text=True)
    wanted = [line for line in pins.splitlines() if "==" in line and not line.startswith("#")]

    def wheels(pin):
        name, version = pin.replace("-", "_").split("==")
        start = f"{name}-{version}-".replace(".", "_")
        return [
            file
            for file in kept.glob("*.whl")
            if file.name.lower().replace(".", "_").startswith(start)
        ]

    if missing := [pin for pin in wanted if not wheels(pin)]:
        download = ["uv", "tool", "run", "-q", "pip", "download", "-qq", "--no-deps", "-d", kept]
        download += ["--only-binary", ":all:", "--python-version", PYTHON]
        subprocess.run([*download, *missing], check=True)
    for pin in wanted:
        shutil.copy(wheels(pin)[0], folder)


if __name__ == "__main__":
    print(compose_program(), *stand_ins().values(), sep="\n")
