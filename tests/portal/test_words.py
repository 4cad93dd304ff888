import pytest

from services.assets.connection import plain_words
from tests.trees import make_tree
from web.portal.file_links import FileLinks
from web.portal.player_words import rounded
from web.portal.text import markdown


@pytest.mark.parametrize(
    ("exact", "shown"),
    [
        ("x > 500, where x = 406.666442871094.", "x > 500, where x = 406.67."),
        ("It drifts by 0.000012345678", "It drifts by 1.23e-05"),
        ("x == 1, where x = 1.0000001", "x == 1, where x = 1.0000001"),
        ("Godot 4.123456.2, at 0.5 s", "Godot 4.123456.2, at 0.5 s"),
    ],
)
def test_long_numbers_are_rounded_unless_the_difference_is_the_point(exact, shown):
    assert rounded(exact) == shown


def test_only_files_that_exist_become_links_and_the_rest_stays_text():
    links = FileLinks(1, {}, lambda: make_tree({"src/英雄.gd": ""}))
    linked = links.added_to("<b>res://src/英雄.gd:7, not gone.gd:2")
    assert linked.startswith("&lt;b&gt;<a ") and linked.count("<a ") == 1 and '#L7"' in linked
    untouched = markdown("[src/英雄.gd](https://example.com)\n\n    src/英雄.gd")
    assert links.added_to(untouched) == untouched


@pytest.mark.parametrize(
    "said",
    [
        "<html><head><title>No such voice</title><style>p {}</style></head></html>",
        {"detail": [{"loc": ["body", "voice_id"], "msg": "No such voice"}]},
        {"base_resp": {"status_code": 2013, "status_msg": "No such voice"}},
        '{"reason": "No such voice"}',
    ],
)
def test_a_providers_error_is_told_without_its_markup_or_fields(said):
    assert plain_words(said) == "No such voice"
