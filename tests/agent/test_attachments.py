import io

import pytest
from PIL import Image

from services.tasks.attachments import text_of
from tests.agent.support import ask, seen, words
from tests.scripted_model import say

START = "SCRIPT ERROR: Invalid call.\r\n   at: _ready (res://main.gd:12)\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("héros 游戏", "utf-8-sig"),
        ("héros 游戏", "utf-16"),
        ("héros", "utf-16-le"),
        ("Größe – ungültig, Año", "cp1252"),
        ("找不到文件，系统错误", "gbk"),
    ],
)
def test_a_log_is_read_in_its_own_encoding(text, encoding):
    assert text_of((START + text).encode(encoding)) == START + text


def test_a_cut_log_is_read_and_a_save_is_not():
    assert text_of("找不到文件".encode()[:-1]) == "找不到文\ufffd"
    assert text_of(f"{START}\0{START}".encode() + bytes(4096)) == START * 2
    assert text_of(b"\x10\0\0\0\x02\0\0\0\x05\0\0\0abcd\0\0") == "[18 bytes, binary]"


def test_the_model_sees_an_attached_screenshot(project, developer, model, work):
    Image.new("RGB", (640, 360), "red").save(png := io.BytesIO(), "PNG")
    model.script(say("It is red."))
    attachments = {"bug.png": png.getvalue(), "game.log": START.encode("utf-16")}
    work(ask(developer, project, attachments=attachments))
    assert [image.getpixel((0, 0)) for image in seen(model)] == [(255, 0, 0)]
    assert "SCRIPT ERROR" in words(model)
