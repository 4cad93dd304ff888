import json

import pytest

from core.engines import ENGINES
from sandbox.dependencies import FetchFailed, NotFetched, provide
from sandbox.dependencies.npm import NPM
from sandbox.isolation import open_sandbox
from tests.isolation.support import OWNER
from tests.trees import make_tree

pytestmark = pytest.mark.usefixtures("real_programs")


@pytest.fixture
def install():
    with open_sandbox(ENGINES["web"].recipe(make_tree({})), owner=OWNER) as sandbox:

        def install(dependencies, files=(), **manifest):
            manifest["dependencies"] = dependencies
            tree = make_tree({"package.json": json.dumps(manifest), **dict(files)})
            sandbox.hold(tree, spare=NPM.outputs)
            provide(sandbox, NPM, tree)
            return sandbox

        yield install


def test_the_hosts_npmrc_gives_private_registries_and_no_script_runs(
    install, host, secure_host, tmp_path, monkeypatch
):
    scripts = {"postinstall": "touch ran; mkdir -p node_modules; touch node_modules/ran"}
    host.publish("dice", "module.exports = 6", scripts=scripts)
    secure_host.publish("@team/rules", "module.exports = 7", under="/private")
    secure_host.token = "s3cret"
    monkeypatch.setenv("TEAM_TOKEN", "s3cret")
    (tmp_path / "npmrc").write_text(
        f"; ours\r\nregistry = {host.url}\r\n@team:registry={secure_host.url}/private/\r\n"
        f"//{secure_host.name}/:_authToken=${{TEAM_TOKEN}}\r\n"
    )
    sandbox = install({"dice": "^1", "@team/rules": "^1"}, scripts=scripts)
    product = sandbox.run(["node", "-p", "require('dice') * require('@team/rules')"], timeout=60)
    assert product.stdout == "42\n"
    assert not sandbox.get(["**/ran"])
    assert not any("Authorization" in headers for *_, headers in host.seen)


def test_a_lock_file_from_another_registry_is_served_by_ours(
    install, host, other_host, monkeypatch
):
    monkeypatch.setenv("PLAYPROOF_MIRROR_NPM", host.url)
    entry = host.publish("dice") | {"resolved": f"{other_host.url}/npm/dice/-/dice-1.0.0.tgz"}
    packages = {"": {"dependencies": {"dice": "^1"}}, "node_modules/dice": entry}
    lock = json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)
    assert install({"dice": "^1"}, {"package-lock.json": lock}).get(["node_modules/dice"])
    assert not other_host.seen


def test_a_project_cannot_choose_its_hosts(install, host, other_host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_MIRROR_NPM", host.url)
    with pytest.raises(NotFetched, match=f"{other_host.name} is not an allowed"):
        install({"dice": f"{other_host.url}/dice.tgz"}, {".npmrc": f"registry={other_host.url}"})
    assert not other_host.seen


def test_a_package_that_does_not_exist_is_the_projects_fault(install, host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_MIRROR_NPM", host.url)
    with pytest.raises(FetchFailed, match="dize"):
        install({"dize": "^1"})


def test_a_package_from_git_is_unverified_and_not_wrong(install, host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_MIRROR_NPM", host.url)
    with pytest.raises(NotFetched, match=r"(?s)from git.*dice"):
        install({"dice": f"git+{host.url}/dice.git"})
