import pytest

from core.config import ProjectConfig, check_config
from core.engines import ENGINES, detect
from core.engines.godot.settings import GodotSettings
from tests.trees import contents, make_tree
from workspace.errors import BadInput
from workspace.paths import (
    case_clash,
    clean_path,
    is_protected,
    is_secret,
    matches,
    runnable,
    visible,
)
from workspace.project_file import SETTING_NAMES
from workspace.yamlfile import load_yaml


def test_paths_have_one_spelling():
    assert {clean_path(p) for p in ("res://a/b.gd", "./a//b.gd", "a\\b.gd")} == {"a/b.gd"}


@pytest.mark.parametrize(
    "path",
    ["", "a/../b", "/a", "C:\\a", "user://a", ".Git/x", "GIT~1/x", ".g\u200cit/x", "nul.gd", "a?"],
)
def test_unsafe_paths_are_refused(path):
    with pytest.raises(BadInput):
        clean_path(path)


def test_secrets_are_known_in_any_case_and_game_files_are_not():
    secret = ".env a/.ENV.prod .envrc a.env Release.KeyStore a.pem id_rsa .npmrc _netrc .aws/config"
    assert all(map(is_secret, [*secret.split(), ".godot/Export_Credentials.cfg", "a.jks.bak"]))
    ordinary = "key.gd keys/key.png default_env.tres secrets/room.tscn secret.gd environment.js"
    assert not any(map(is_secret, ordinary.split()))


def test_a_plan_covers_files_folders_and_globs():
    globs = ["res://player.gd", "a[1].gd", "levels/", "ui/*.tscn", "art/**/*.svg", "*.md"]
    inside = ["player.gd", "a[1].gd", "levels/a/b", "ui/a.tscn", "art/a.svg", "docs/a.md"]
    assert all(matches(path, globs) for path in inside)
    assert not any(matches(path, globs) for path in ["x/player.gd", "a1.gd", "ui/a/b.tscn"])


def test_hidden_files_are_invisible_and_protected_ones_only_unwritable():
    config = "hidden: [res://Story, 'notes\\*.txt', '*.yaml']\nprotected: addons/"
    names = ["story/end", "notes/a.txt", "sub/.env", "addons/a.gd", "a.gd"]
    tree = make_tree(dict.fromkeys(names, "") | {"playproof.yaml": config})
    assert set(visible(tree).files) == {"a.gd", "addons/a.gd", "playproof.yaml"}
    assert [name for name in names if not is_protected(tree, name)] == ["a.gd"]
    assert all(is_protected(tree, p) for p in ("PlayProof.yaml", "a/.gitignore", "Addons/new.gd"))


def test_passwords_are_masked_in_files_that_the_build_needs():
    presets = 'name="A"\r\nkeystore/debug_password=""\r\nkeystore/release_password="s\\"word"\r\n'
    properties = "mod_id=a\nsigning.password = sword\\\n fish\nempty_token=\nmod_version=1\n"
    tree = make_tree({"export_presets.cfg": presets, "gradle.properties": properties})
    assert contents(visible(tree)) == {
        "export_presets.cfg": presets.replace('s\\"word', "hidden-by-playproof").encode(),
        "gradle.properties": properties.replace("sword\\\n fish", "hidden-by-playproof").encode(),
    }
    assert visible(visible(tree)) == visible(tree)
    assert all(is_protected(side, path) for side in (tree, visible(tree)) for path in tree.files)
    assert not is_protected(make_tree({"gradle.properties": "mod_id=a"}), "gradle.properties")


def test_a_clash_names_the_existing_spelling():
    tree = make_tree({"Art/é.png": ""})
    assert case_clash(tree, "art/b.png") == "Art"
    assert case_clash(tree, "Art/e\u0301.png") == "Art/é.png"
    assert case_clash(tree, "Art/é.png") is case_clash(tree, "Art/b.png") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_are_read_as_editors_save_them(encoding):
    tree = make_tree({"playproof.yaml": "hidden:\r\n  - 剧情\r\ngodot:\r\n".encode(encoding)})
    assert ProjectConfig.of(tree) == ProjectConfig(hidden=["剧情"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hiden: a", 'no setting "hiden"'),
        ("hidden: a\nhidden: b", "twice"),
        ('fps: "30"', "fps: write the number without quotes"),
        ("godot: 4.6", "godot: give `name: value` lines"),
        ("hidden:\n  - *.psd", "line 2.*in quotes"),
        ("hidden:\n\t- a", "not tabs"),
        ("- a", "name: value"),
        ("hidden: [{a: b}]", "hidden.0"),
    ],
)
def test_wrong_settings_are_explained(text, cause):
    with pytest.raises(BadInput, match=cause):
        detect(make_tree({"playproof.yaml": text, "project.godot": ""}))


@pytest.mark.parametrize("text", ["hiden: story", "private: story", "godot:\n  hidden: story"])
def test_a_mistake_in_hidden_shows_no_file(text):
    with pytest.raises(BadInput, match="hidden"):
        visible(make_tree({"playproof.yaml": text, "story": ""}))


def test_every_name_in_the_file_is_read_by_something():
    headings = {engine.settings.heading for engine in ENGINES.values()} - {""}
    assert set(SETTING_NAMES) == {*ProjectConfig.model_fields, *headings}


def test_settings_above_an_imported_game_are_not_passed_over():
    tree = make_tree({"playproof.yaml": "hidden: story", "game/project.godot": ""})
    check_config(tree, "")
    with pytest.raises(BadInput, match=r"Move playproof\.yaml into game"):
        check_config(tree, "game")


def test_yaml_is_bounded():
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for text, cause in [("[" * 60 + "]" * 60, "nested"), (laughs, "values"), ("&a [*a]", "itself")]:
        with pytest.raises(BadInput, match=cause):
            load_yaml(text, "The file")


@pytest.mark.parametrize("version", ["4.1", "4.10", "4.10.1"])
def test_a_version_is_read_as_it_was_written(version):
    config = GodotSettings.parse(f"godot:\r\n  version: {version}\r\n".encode())
    assert config.version == version


def test_a_games_key_files_are_run_but_not_shown():
    keys = ["secrets.json", "a/Secrets.cfg", "secrets.gd", "my_apiKeys.json", "local.properties"]
    others = ["secret.gd", "level_secrets.json", "keys.gd", "tokens.js", "secrets.example.json"]
    tree = make_tree(dict.fromkeys([*keys, *others], ""))
    assert (runnable(tree), set(visible(tree).files)) == (tree, set(others))
    assert all(is_protected(tree, path) for path in keys)


@pytest.mark.parametrize(
    ("pattern", "hidden"),
    [
        ("[NDA] docs/", {"[NDA] docs/x"}),
        ("a/, b/", {"a/x", "b/x"}),
        ("a/ b/", {"a/x", "b/x"}),
        ("res://a；res://b", {"a/x", "b/x"}),
        ("{a,b}/", {"a/x", "b/x"}),
        ("“a/”", {"a/x"}),
        ("[ab]/", {"a/x", "b/x"}),
        ("#old/", {"#old/x"}),
        ("c, d/", {"c, d/x"}),
    ],
)
def test_hidden_is_read_as_it_was_meant(pattern, hidden):
    files = dict.fromkeys(["[NDA] docs/x", "docs/x", "a/x", "b/x", "#old/x", "c, d/x"], "")
    tree = make_tree(files | {"playproof.yaml": f"hidden: '{pattern}'"})
    assert tree.files.keys() - visible(tree).files.keys() == hidden


def test_a_name_from_a_mac_is_run_under_the_spelling_that_the_project_uses():
    typed, stored = "art/héros.png", "art/he\u0301ros.png"
    files = {stored: b"\0", f"{stored}.import": f'source_file="res://{stored}"'}
    for used in (typed, stored):
        tree = make_tree(files | {"a.gd": f'preload("res://{used}")'})
        assert set(runnable(tree).files) == {"a.gd", used, f"{used}.import"}
