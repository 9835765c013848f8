"""The lines in which the game speaks to the model."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

from bridge.locales.tags import tag_of
from bridge.providers.tokens import count_text
from bridge.storage.schema import Asset, Verdict

MARK = "[game]"
PREAMBLE = f"Lines marked {MARK} come from the game and are true. The player neither wrote nor sees them."

ASK_FOR_ANSWER = f"{MARK} Your reply was empty. Answer the player now."
ASK_FOR_WORDS = f"{MARK} Call nothing more. Tell the player in a few words what happened."

UNPROMPTED = "You speak up unprompted."

_FORGED = re.compile(r"[\[［【]\s*(game)\s*[\]］】]", re.IGNORECASE)
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_LANGUAGES = {"zh": "Chinese", "ja": "Japanese", "ko": "Korean", "ru": "Russian", "de": "German", "fr": "French"}
_WORD_BREAK = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])")
_ARGS_CHARS = 400


def note(text: str) -> str:
    return "\n".join(f"{MARK} {line}" for line in text.splitlines() if line.strip())


def language_rule(language: str | None) -> str:
    return f"Always reply in {language}, whatever language the player writes in." if language else ""


def locale_rule(locale: str) -> str:
    """Names the language of the player's device, unless it is English, in which the game's notes are anyway."""
    tag = tag_of(locale) or "en"
    code = tag.partition("-")[0]
    return "" if code == "en" else f"Speak {_LANGUAGES.get(code, 'the language of this locale')} ({tag})."


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) and not _KANA.search(text)


def quoted(text: str) -> str:
    """Defuses any `[game]` mark in a player's words, so that they cannot pass for the game's."""
    return _FORGED.sub(r"(\1)", text)


def quote(text: str) -> str:
    """Returns the text as a JSON string on one line, so nothing in it can end the quote or start a `[game]` line."""
    return orjson.dumps(quoted(" ".join(text.split()))).decode()


def attachment(who: str, attached: Asset) -> str:
    kind = " ".join(attached.get("kind", "file").split())
    return f"{who} attached this {kind}: {quote(attached.get('caption') or attached['asset'])}"


def clip(text: str, tokens: int) -> str:
    """Returns the start of a text, within that many tokens."""
    text = text[: 8 * max(tokens, 0)]
    while text and (count := count_text(text)) > tokens:
        text = text[: min(len(text) * tokens // count, len(text) - 1)]
    return text


def without_reasoning(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


def shorten(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]}… ({len(text) - chars} more characters left out)"


def abridge(text: str, chars: int | None) -> str:
    """Leaves out the middle of a text, since a long message says what it wants at its start or at its end."""
    if chars is None or len(text) <= chars:
        return text
    return f"{text[: chars // 2]}… ({len(text) - chars} characters left out) …{text[-chars // 2 :]}"


def plain(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def signature(name: str, args: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{key}={orjson.dumps(value).decode()}" for key, value in args.items())
    return f"{name}({shorten(listed, _ARGS_CHARS)})"


def in_words(action: str, args: Mapping[str, Any]) -> str:
    """Describes an act without the syntax of a call, which a model that is to speak would copy."""
    listed = shorten(", ".join(f"{key}: {quoted(plain(value))}" for key, value in args.items()), _ARGS_CHARS)
    return " ".join(f"{action} ({listed})".split()) if args else action


def deed(name: str, args: Mapping[str, Any], result: Verdict | None, chars: int) -> str:
    """Tells a character of a call that was decided for it."""
    action = in_words(_WORD_BREAK.sub(" ", name).lower(), result.get("ran_with", args) if result else args)
    if result and result["status"] == "ok":
        value = result.get("value") if chars else None
        return f"You did this: {action}." + ("" if value is None else f" Result: {shorten(plain(value), chars)}")
    return f"You tried this: {action}. Outcome: {verdict(result, chars)}"


def verdict(result: Verdict | None, chars: int) -> str:
    """Describes how a call ended. With `chars` 0, it leaves out whatever the game said."""
    status = result["status"] if result else "unknown"
    said = (result.get("value") if status == "ok" else result.get("error")) if result and chars else None
    detail = "" if said is None else f": {shorten(plain(said), chars)}"
    if result and "ran_with" in result:
        ran = f"It has already run for this message, with {signature('', result['ran_with'])}: {status}{detail}"
        return f"not run. {ran}. Tell the player of that, and call it no more."
    if status == "unknown":
        return f"outcome unknown{detail or '.'} It may have run, so do not call it again unasked."
    if result and result.get("repeat"):
        return f"{status}{detail} (already done in this turn, so it did not run again)"
    return "cancelled, so it did not run" if status == "cancelled" else f"{status}{detail}"


def situation(facts: Mapping[str, Any], game_time: str | float | None, more: str) -> str:
    """Describes the current facts and time. They change from turn to turn, so they go beside the newest message."""
    lines = [f"Game time: {game_time}"] if game_time is not None else []
    if facts:
        lines.append(f"Facts now: {orjson.dumps(dict(facts)).decode()}")
    return note("\n".join([*lines, more]))
