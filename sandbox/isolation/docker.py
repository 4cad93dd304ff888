"""Sandboxes in Docker. Nothing is mounted from this machine, so the engine may be anywhere."""

import io
import os
import re
import subprocess
import sys
import tarfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import docker
from docker.errors import DockerException, NotFound
from docker.types import LogConfig, Mount

from sandbox.isolation import rootfs, toolchain
from sandbox.isolation.backend import Limits
from sandbox.isolation.container import Container, remove_container
from sandbox.isolation.toolchain import BUILD_FOLDER, SUITE, UNUSED_DAYS, USER_ID, Progress, Recipe
from workspace.cache import DAY
from workspace.errors import Unavailable

REPOSITORY = "playproof-toolchain"
VOLUME_PREFIX = "playproof-workspace-"
BUILD_PREFIX = "playproof-build-"
OWNER_LABEL = "playproof.owner"
_USED = ".used-"
"""In a second tag, before the day. It is kept in Docker, since other machines may share that."""
_VERSIONS_LABEL = "playproof.versions"
_SUPERVISOR_MEMORY = 64 << 20


class Docker:
    name = "docker"
    counts_processes = False

    def __init__(self) -> None:
        try:
            self._api = _client()
            system = self._api.version()["Os"]
        except (DockerException, OSError) as error:
            cause = (
                "this user may not use it; join the docker group"
                if "Permission denied" in str(error)
                else "install and start Docker Desktop or Docker Engine, or set DOCKER_HOST"
            )
            raise Unavailable(f"Docker does not answer: {cause}.") from error
        if system != "linux":
            raise Unavailable("Docker is set to Windows containers; switch it to Linux ones.")

    def toolchain(self, recipe: Recipe) -> str | None:
        with _explained("look for a toolchain"), suppress(NotFound):
            image = self._api.inspect_image(f"{REPOSITORY}:{recipe.label}")
            self._mark_used(image, recipe.label)
            return f"{recipe.label}-{image['Config']['Labels'][_VERSIONS_LABEL]}"
        return None

    def build(self, recipe: Recipe, progress: Progress) -> None:
        with _explained(f"build the {recipe.name} toolchain"):
            if not rootfs.versions(recipe):
                base = _base_image()
                if not (refusal := self.fetch_base()):
                    self._build_on(base, recipe, progress)
                    return
                progress(f"{base} cannot be pulled, so mmdebstrap builds the toolchain")
                try:
                    rootfs.build(recipe, progress)
                except Unavailable as error:
                    raise Unavailable(f"Docker could not pull {base}: {refusal}\n{error}") from None
            progress(f"Building the {recipe.name} toolchain: handing it to Docker")
            self._import(recipe)

    def start(
        self, recipe: Recipe, argv: list[str], *, owner: str, kept: str | None, limits: Limits
    ) -> Container:
        memory = limits.memory + _SUPERVISOR_MEMORY
        confinement = self._api.create_host_config(
            auto_remove=True,
            init=False,
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=limits.processes,
            shm_size=limits.memory_folders["/dev/shm"],
            tmpfs={"/tmp": f"exec,mode=1777,size={limits.memory_folders['/tmp']}"},
            mounts=[Mount("/work", kept and VOLUME_PREFIX + kept)],
            log_config=LogConfig(type="none"),
        )
        with _explained("start a sandbox"):
            container = self._api.create_container(
                f"{REPOSITORY}:{recipe.label}",
                entrypoint=argv,
                user=f"{USER_ID}:{USER_ID}",
                hostname="sandbox",
                stdin_open=True,
                network_disabled=True,  # Halves the start: Docker sets up no network at all.
                labels={OWNER_LABEL: owner},
                host_config=confinement,
                use_config_proxy=False,
            )["Id"]
            try:
                return Container(self._api, container)
            except BaseException:
                remove_container(self._api, container)
                raise

    def discard(self, kept: str) -> None:
        with _explained("remove a workspace"), suppress(NotFound):
            self._api.remove_volume(VOLUME_PREFIX + kept)

    def prune(self, kept: Collection[str]) -> None:
        """Docker keeps whatever a container still has. Its filters match any part of a name."""
        with _explained("list toolchains and workspaces"):
            images = self._api.images(REPOSITORY)
            volumes = self._api.volumes({"name": VOLUME_PREFIX})["Volumes"] or ()
            builds = self._api.containers(all=True, filters={"name": BUILD_PREFIX})
        for build in builds:  # Its host was killed.
            ours = re.fullmatch(f"/{BUILD_PREFIX}[0-9a-f]{{16}}", build["Names"][0])
            if ours and build["State"] != "running" and time.time() - build["Created"] > DAY:
                remove_container(self._api, build["Id"])
        for image in images:
            if (used := _days_used(image)) and max(used.values()) < _day(UNUSED_DAYS):
                with suppress(DockerException, OSError):
                    # Docker would take the tags off an image that is in use.
                    if not self._api.containers(all=True, filters={"ancestor": image["Id"]}):
                        for tag in {*(tag.partition(_USED)[0] for tag in used), *used}:
                            self._api.remove_image(tag)
        # These were left by a cache that is gone, such as a CI job's.
        for volume in volumes:
            name = volume["Name"].removeprefix(VOLUME_PREFIX)
            ours = re.fullmatch(f"{VOLUME_PREFIX}[0-9a-f]{{24}}", volume["Name"])
            if ours and name not in kept and volume["CreatedAt"] < _day(UNUSED_DAYS):
                with suppress(Unavailable):
                    self.discard(name)
        if sys.platform == "linux":  # An image may have been made from a folder.
            from sandbox.isolation.bubblewrap import prune_toolchain_folders

            prune_toolchain_folders()

    def sweep(self, owner: str) -> None:
        """Running sandboxes are left: they may be another worker's, and end with their host."""
        with _explained("list sandboxes"):
            found = self._api.containers(all=True, filters={"label": f"{OWNER_LABEL}={owner}"})
        for container in found:
            starting = container["State"] == "created" and time.time() - container["Created"] < 60
            if container["State"] != "running" and not starting:
                remove_container(self._api, container["Id"])

    def fetch_base(self) -> str | None:
        """Returns why the image that toolchains start from cannot be had, if it cannot."""
        image = _base_image()
        try:
            if not self._api.images(image):
                self._api.pull(image)
            self._api.inspect_image(image)
        except (DockerException, OSError) as error:
            return str(getattr(error, "explanation", error))
        return None

    def _mark_used(self, image: dict[str, Any], label: str) -> None:
        used = _days_used(image)
        if max(used.values(), default="") < _day():
            with suppress(DockerException, OSError):  # Another process is doing the same.
                self._api.tag(image["Id"], REPOSITORY, label + _USED + _day())
                for tag in used:
                    self._api.remove_image(tag)

    def _build_on(self, base: str, recipe: Recipe, progress: Progress) -> None:
        apt = f"apt-get -c {BUILD_FOLDER}/apt.conf -y --no-install-recommends"
        install = f"{apt} update\n{apt} install {' '.join(recipe.all_packages)}"
        inputs = io.BytesIO()
        with tarfile.open(fileobj=inputs, mode="w") as archive:
            for name, content in toolchain.build_files(recipe, install).items():
                member = tarfile.TarInfo(f"{BUILD_FOLDER[1:]}/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        # The host's network, as its proxy may listen on loopback. The proxy's address travels in
        # the script, since a container's environment would stay in the image.
        container = self._api.create_container(
            base,
            ["/bin/sh", f"{BUILD_FOLDER}/build.sh"],
            name=BUILD_PREFIX + os.urandom(8).hex(),
            host_config=self._api.create_host_config(network_mode="host"),
            use_config_proxy=False,
        )["Id"]
        try:
            self._api.put_archive(container, "/", inputs.getvalue())
            log = self._api.attach(container, stream=True)
            self._api.start(container)
            toolchain.follow_build(
                recipe, log, lambda: self._api.wait(container)["StatusCode"] == 0, progress
            )
            chunks, _ = self._api.get_archive(container, toolchain.VERSIONS_FILE)
            with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
                file = archive.extractfile(archive.getmembers()[0])
                assert file
                labels = {_VERSIONS_LABEL: file.read().decode().strip()}
            with self._patient():
                self._api.commit(container, REPOSITORY, recipe.label, conf={"Labels": labels})
        finally:
            remove_container(self._api, container)

    def _import(self, recipe: Recipe) -> None:
        command = ["tar", "-c", "--owner=0", "--group=0", "--warning=no-file-changed"]
        command += ["-C", str(rootfs.folder(recipe)), "."]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as tar, self._patient():

            def chunks() -> Iterator[bytes]:
                while tar.stdout and (chunk := tar.stdout.read(1 << 20)):
                    yield chunk
                # 1 says that something changed: whoever uses the folder renews its date.
                if tar.wait() not in (0, 1):
                    raise Unavailable(f"{rootfs.folder(recipe)} cannot be read.")

            label = f"LABEL {_VERSIONS_LABEL}={rootfs.versions(recipe)}"
            self._api.import_image_from_stream(chunks(), REPOSITORY, recipe.label, [label])

    @contextmanager
    def _patient(self) -> Iterator[None]:
        usual, self._api.timeout = self._api.timeout, 3600
        try:
            yield
        finally:
            self._api.timeout = usual


def _client() -> Any:
    """Docker Desktop, Colima and rootless Docker announce their socket through a context."""
    if not os.environ.get("DOCKER_HOST"):
        context = docker.ContextAPI.get_context(os.environ.get("DOCKER_CONTEXT"))
        if context and context.Name != "default":
            return docker.APIClient(context.Host, tls=context.TLSConfig or False)
    return docker.from_env().api


def _base_image() -> str:
    return os.environ.get("PLAYPROOF_TOOLCHAIN_BASE") or f"debian:{SUITE}-slim"


def _day(days_ago: int = 0) -> str:
    """Sorts as text, also beside Docker's own times."""
    return (datetime.now(UTC) - timedelta(days_ago)).date().isoformat()


def _days_used(image: dict[str, Any]) -> dict[str, str]:
    tags = (tag for tag in image["RepoTags"] or () if tag.startswith(f"{REPOSITORY}:"))
    return {tag: tag.partition(_USED)[2] for tag in tags if _USED in tag}


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        cause = getattr(error, "explanation", None) or error
        raise Unavailable(f"Docker could not {action}: {cause}") from error
