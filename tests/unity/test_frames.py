"""The C# frames and the pydantic models cannot drift apart."""

import base64
import json
import random
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgpack
from pydantic import BaseModel

from bridge.protocol.pushes import SERVER_FRAMES
from bridge.protocol.requests import CLIENT_FRAMES
from scripts import unity_frames

TEXTS = ["a", "门😀\u2028", "2024-01-02T03:04:05Z", "/Date(1)/", '"\\\n\0<b>', "x" * 31, "é" * 16, "y" * 64]
# Each side of every size at which MessagePack changes its header.
EDGES = [sign * 2**bits + step for bits in (5, 7, 8, 15, 16, 31, 32) for sign in (1, -1) for step in (-1, 0)]
VALUES = [*EDGES, 2**63 - 1, -(2**63), 2**64 - 1, 0.1, -1.5e300, 3.0, True, False, None, "", *TEXTS, {"": [{}, []]}]
LONG = ["z" * 255, "z" * 256, "z" * 65536, [0] * 15, [0] * 16, [0] * 65536, {str(key): 1 for key in range(16)}]
FIXED = {
    "name": ["Open_Door-1"],
    "when": [{"门": {">=": 1.5}}, [{"a": None}, {"b": {"in": [1]}}]],
    "max_frame_bytes": [1024, 1 << 20],
}


def sample(annotation, chance, depth=0):
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Annotated and get_origin(members[0]) is list:  # It may have a least length.
        return [sample(get_args(members[0])[0], chance, depth + 1)]
    if origin in (Annotated, Union, types.UnionType):
        return sample(members[0] if origin is Annotated else chance.choice(members), chance, depth)
    if origin is list:
        return [sample(members[0], chance, depth + 1) for _ in range(chance.randrange(4) if depth < 4 else 0)]
    if origin is dict:
        return {chance.choice(TEXTS): sample(members[1], chance) for _ in range(chance.randrange(4))}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        annotation.model_rebuild()
        return {
            key: chance.choice(FIXED[key]) if key in FIXED else sample(field.annotation, chance, depth)
            for key, field in annotation.model_fields.items()
            if key == "type" or field.is_required() or chance.random() < 0.8
        }
    plain = {str: TEXTS, int: [1, 127, 128, 70000], float: [0.1, 2.5, 30.0], bool: [True, False], Any: VALUES}
    return chance.choice(members if origin is Literal else plain.get(annotation, [None]))


def round_trip(runtime, core_tests, pairs):
    typed = "".join(" ".join(base64.b64encode(data).decode() for data in pair) + "\n" for pair in pairs)
    return [line.split() for line in runtime.test(core_tests, "RoundTrip", typed=typed)]


def test_the_frame_classes_are_those_of_the_current_models():
    current = unity_frames.TARGET.read_text(encoding="utf-8") == unity_frames.render()
    assert current, "The protocol has changed. Run: python scripts/unity_frames.py"


def test_every_frame_decodes_in_csharp_and_comes_back_the_same_in_both_encodings(runtime, core_tests):
    chance, models = random.Random(1), CLIENT_FRAMES | SERVER_FRAMES
    frames = [sample(model, chance) for model in models.values() for _ in range(40)]
    frames.append({"type": "command.result", "call": "c", "ok": True, "value": [VALUES, LONG]})
    pairs = [(json.dumps(frame, ensure_ascii=False).encode(), msgpack.packb(frame)) for frame in frames]
    for frame, (text, binary) in zip(frames, round_trip(runtime, core_tests, pairs), strict=True):
        model = models[frame["type"]]
        for back in (json.loads(base64.b64decode(text)), msgpack.unpackb(base64.b64decode(binary))):
            # Null is left out on the way back, and `error.id` is the one field that needs it.
            back = {"id": None} | back if frame["type"] == "error" else back
            assert model.model_validate(back) == model.model_validate(frame)


def test_a_frame_that_is_cut_short_or_absurd_is_refused_and_crashes_nothing(runtime, core_tests):
    frame = {"type": "command.result", "call": "门", "ok": True, "value": VALUES[20:40]}
    text, binary = json.dumps(frame).encode(), msgpack.packb(frame)
    pairs = [(text[:end], binary[:end]) for end in range(1, len(binary))]
    pairs += [(b"[" * 100_000, b"\x91" * 100_000), (text + b"1", binary + b"\1"), (b"{", b"\xdd\xff\xff\xff\xff")]
    assert round_trip(runtime, core_tests, pairs) == [["unreadable", "unreadable"]] * len(pairs)
