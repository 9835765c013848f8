import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.config.text import decode_text, read_text
from bridge.errors import BridgeError

TEXT = '# 空间站\nname = "你好，世界"\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    assert decode_text(TEXT.replace("\n", newline).encode(encoding), "f", "bad") == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("你好", "gbk"),
        ('system_prompt = "你是空间站的工程师，说话简短。"', "gbk"),
        ("# The station's settings.\n" * 40 + 'system_prompt = "你是空间站的人工智能。"', "gbk"),
        ('name = "안녕하세요"\n', "cp949"),
        ("a\n這是繁體中文的設定", "big5"),
        ("a\\b\nこんにちは", "cp932"),
    ],
    ids=["two characters", "a sentence", "mostly English", "korean", "big5", "japanese"],
)
def test_a_code_page_is_recognised_and_the_guess_is_logged(text, encoding, caplog):
    assert decode_text(text.encode(encoding), "f.txt", "bad") == text
    assert "f.txt is not UTF-8" in caplog.text


@pytest.mark.parametrize("text", ["", "é", "a +AGE- ~{ab~}", "GIF89a", "\x1b[0m", '<meta charset="gbk">你好'])
def test_utf8_that_looks_like_something_else_is_still_utf8(text):
    assert decode_text(text.encode(), "f", "bad") == text


@pytest.mark.parametrize(
    "data",
    [
        "a\ncafé and résumés".encode("cp1252"),
        "a\n你好，世界朋友。".encode()[:-2] + b"\xff",
        'a\nname = "王磊"'.encode("gbk"),
        'a\nsystem_prompt = "You’re Oda. Don’t tell."'.encode("cp1252"),
        "Name;Code\n老王;007".encode("gbk"),
        "KEY=1\n# 密钥".encode("gbk"),
        b"A=1\n" + "B=2\r\n".encode("utf-16-le"),
    ],
    ids=[
        "western",
        "damaged utf-8",
        "a name that may be Korean",
        "curly quotes",
        "a CSV",
        "a .env",
        "appended by PowerShell",
    ],
)
def test_text_that_could_be_misread_is_refused_with_its_line(data):
    with pytest.raises(BridgeError, match=r"^f:2: .*as UTF-8") as caught:
        decode_text(data, "f", "bad")
    assert caught.value.code == "bad"


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf"]), st.binary(max_size=40))
def test_any_bytes_give_clean_text_or_a_clear_error(mark, data):
    try:
        text = decode_text(mark + data, "f", "bad")
    except BridgeError as error:
        assert error.message.startswith("f:")
    else:
        assert not {0, 13} & set(text.encode())


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff"), max_size=40))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode(), "f", "bad") == text


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8", "utf-16"])
def test_a_declared_code_page_is_used_unless_the_file_is_unicode(saved_as):
    assert decode_text("x = 'é'".encode(saved_as), "f", "bad", "cp1252") == "x = 'é'"


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(BridgeError, match="no such file"):
        read_text(tmp_path / "gone", "bad")
    with pytest.raises(BridgeError, match="is a folder"):
        read_text(tmp_path, "bad")


def test_a_stray_nul_after_chinese_is_not_taken_for_utf16():
    with pytest.raises(BridgeError, match=r"lore\.md:2"):
        decode_text("舱门\n记录\0".encode(), "lore.md", "bad_config")
