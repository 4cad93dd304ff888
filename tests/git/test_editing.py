from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workspace.errors import BadInput
from workspace.git.text_edits import replace_text, rewrite

SCRIPT = b"extends Node\r\n\r\nfunc jump():\r\n\tspeed = 1\r\n\r\nfunc fall():\r\n\tspeed = 1\r\n"
endings = st.sampled_from([b"\n", b"\r\n"])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(endings, min_size=3, max_size=9), st.sampled_from([b"", BOM_UTF8]), st.data())
def test_only_the_changed_line_changes(line_endings, bom, data):
    lines = [b"<%d>%b" % pair for pair in enumerate(line_endings)]
    indexes = st.integers(0, len(lines) - 1)
    first, changed, last = sorted(data.draw(st.tuples(indexes, indexes, indexes)))
    content = bom + b"".join(lines) + b"caf\xe9\r"
    expected = content.replace(b"<%d>" % changed, "新".encode())
    old = "\n".join(f"<{number}>" for number in range(first, last + 1))
    assert replace_text(content, old, old.replace(f"<{changed}>", "新")) == expected
    as_read = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    assert rewrite(content, as_read.replace(f"<{changed}>", "新")) == expected


def test_new_lines_take_the_files_endings():
    assert replace_text(b"a\r\nb", "b", "b\nc") == b"a\r\nb\r\nc"
    assert replace_text(b"a\nb\n", "a\r\nb", "c\r\nd") == b"c\nd\n"
    assert rewrite(BOM_UTF8 + b"a\r\n", "x\ny\n") == BOM_UTF8 + b"x\r\ny\r\n"
    assert rewrite(None, "x\r\n") == b"x\r\n"


@pytest.mark.parametrize(
    ("old", "help"),
    [
        ("speed = 1", "lines 4, 7"),
        ("func fall():\n    speed = 1", "indents with tabs.*line 6:\nfunc fall"),
        ("func jumps():", "line 3:\nfunc jump"),
        ("extends  Node", "Line 1 differs only in white space"),
        ("3\tfunc jump():", "line numbers"),
        ("zzz", "Nothing in the file is like it"),
        ("", "empty"),
    ],
)
def test_a_miss_says_how_to_put_it_right(old, help):
    with pytest.raises(BadInput, match=help):
        replace_text(SCRIPT, old, "x")
