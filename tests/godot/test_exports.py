from core.engines.godot.exports import packs
from core.engines.godot.exports.presets import presets_of
from tests.godot.edits import written
from tests.trees import make_tree

READY = "start.grab_focus()"


def preset(number=0, name="Desktop", **values):
    values = {"name": name, "platform": "Android", "export_filter": "all_resources"} | values
    lines = "".join(f'{key}="{value}"\n' for key, value in values.items())
    return f"[preset.{number}]\n{lines}encrypt_directory=true\n[preset.{number}.options]\n"


def test_presets_that_pack_the_same_files_are_packed_once_and_add_ons_never():
    text = preset() + preset(1, "Web", platform="Web") + preset(2, "Demo", exclude_filter="late/*")
    text += preset(3, "Extra", export_filter="scenes", export_path="extra.pck")
    text += preset(4, "Console", exclude_filter="*")
    files = {
        "export_presets.cfg": "\ufeff" + text.replace("\n", "\r\n"),
        "playproof.yaml": "godot: {skip_presets: [Console]}",
    }
    assert [one.name for one in presets_of(make_tree(files))] == ["Desktop", "Demo"]


def test_what_breaks_only_in_the_pack_is_found_and_edits_need_no_new_pack(
    verifier, game, monkeypatch
):
    def found(files):
        verdict = verifier.verify(written(exported, files), only=["build"])
        assert verdict.complete
        return [(one.severity, one.file, one.code) for one in verdict.findings]

    def on_start(code):
        return found({"menu.gd": (READY, code)})

    extras = {
        "export_presets.cfg": preset(exclude_filter="extra/*"),
        "extra/level_1.tscn": '[gd_scene format=3]\n[node name="One" type="Node"]\n',
        "extra/helper.gd": "class_name Helper\nextends Node\n",
        "story.txt": "Once",
    }
    exported = written(game, extras)
    assert found({}) == []
    monkeypatch.setattr(packs, "_EXPORT", 'rm "$0"')

    left_out = [("error", "menu.gd", "export-leaves-out")]
    later = f"{READY}\n\nfunc later(n):\n\t"
    assert (
        on_start(later + 'get_tree().change_scene_to_file("res://extra/level_1.tscn")') == left_out
    )
    assert on_start(later + 'load("res://extra/level_%d.tscn" % n)') == left_out
    assert on_start(later + 'FileAccess.get_file_as_string("res://story.txt")') == left_out
    assert on_start(later + "Helper.new()") == left_out
    assert on_start(
        'if OS.is_debug_build(): load("res://extra/level_1.tscn").instantiate().free()'
    ) == [("warning", "menu.gd", "export-leaves-out")]
    # In a pack, a folder lists coin.svg.import and no coin.svg.
    listing = 'Array(DirAccess.get_files_at("res://")).filter(func(f): return f.ends_with(".svg"))'
    assert on_start(f"print({listing}[0])") == [("error", "menu.gd", "only-when-exported")]

    # An edited scene is what boots: this script needs its new name.
    renamed = {"menu.gd": ("$Start", "$Begin"), "menu.tscn": ('"Start"', '"Begin"')}
    assert found(renamed) == []

    with_a_new_file = verifier.verify(written(exported, {"new.txt": ""}), only=["build"])
    assert "could not pack" in with_a_new_file.checks[1].note
    assert with_a_new_file.status == "unverified"
