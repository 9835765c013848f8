"""The add-on's Python modules without the engine: commands, forms, words, the socket, and saves that go wrong."""

import ast
import asyncio
import contextlib
import datetime
import enum
import ipaddress
import json
import pickle
import ssl
import time
from types import SimpleNamespace
from typing import Annotated, Literal

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from websockets.asyncio.server import serve

from tests.conformance.relay import Relay
from tests.renpy.addon import ADDON, module
from tests.support.hosted import ANY_TEXT, ENV, pins, token
from tests.support.vendor import calls, says

commands, forms, stories, websocket, wording = map(module, ("commands", "forms", "story", "websocket", "words"))
CATALOGUES = json.loads((ADDON / "words.json").read_text(encoding="utf-8"))


class Game:
    """A story and its phone, with a plain object in place of Ren'Py's variables."""

    def __init__(self, locate, *functions, slot="main", save=None, facts=None):
        fresh = SimpleNamespace(position=("", ""), archive=stories.Archive(), thread="default", draft="")
        self.variables = pickle.loads(save) if save else fresh
        self.story = stories.Story(self.variables, facts or dict, lambda value: value)
        self.story.commands = {command.name: command for command in functions}
        self.phone = module("phone").Phone(self.story, self.variables, CATALOGUES)
        self.story.connect(locate, slot, "en")
        self.client = self.story.client

    @property
    def texts(self):
        return [bubble["text"] for bubble in self.phone.bubbles("default")]

    def say(self, text):
        self.variables.draft = text
        assert self.phone.send() and self.phone.take_step()

    async def save(self):
        return await asyncio.to_thread(pickle.dumps, self.variables)

    async def until(self, condition):
        async with asyncio.timeout(30):
            while (self.story.poll(), condition())[1] is not True:
                await asyncio.sleep(0.005)  # The engine polls too.

    async def settle(self):
        await self.until(lambda: self.client.connected and not (self.client.outbox.requests or self.client.view.turns))


@pytest.fixture
def launch(stage):
    with contextlib.ExitStack() as stack:

        def launch(*functions, locate=lambda: (stage.bridge.url, None), **options):
            game = Game(locate, *functions, **options)
            stack.callback(game.client.close)
            return game

        yield launch
    stories.Archive.refresh = None


def test_the_modules_have_no_syntax_that_python_3_9_lacks():
    paths = list(ADDON.glob("*.py"))
    assert paths and all(ast.parse(path.read_bytes(), feature_version=(3, 9)) for path in paths)


class Room(enum.Enum):
    lab = 1
    dock = 2


async def test_a_signature_becomes_a_schema_that_the_bridge_takes_and_the_arguments_arrive_typed(stage, launch):
    given = []

    def dim(
        rooms: list[Room], percent: Annotated[float, {"maximum": 100}], hue: Literal["red"], fade: int | None = None
    ):
        """Dim the lights."""
        given.append((rooms, repr(percent), hue, fade))
        return {"dimmed": set(rooms)}

    await stage.start()
    args = {"rooms": ["dock"], "percent": 30, "hue": "red"}
    stage.vendor.script(calls(("dim", args | {"percent": 101})), calls(("dim", args)), "Done.")
    game = launch(commands.Command(dim))
    game.say("Dim it.")
    await game.settle()
    assert given == [([Room.dock], "30.0", "red", None)]
    assert '"dimmed":["dock"]' in stage.prompt().replace(" ", "")
    assert "Dim the lights." in json.dumps(stage.vendor.requests[0].body["tools"])


def test_a_bad_command_is_named_when_it_is_made_and_a_crash_tells_the_model_nothing():
    with pytest.raises(TypeError, match="parameter door of open needs an annotation"):
        commands.Command(lambda door: None, "open")
    with pytest.raises(TypeError, match="unknown rule max_use"):
        commands.Command(lambda: None, "open", max_use=1)
    result = commands.Command(lambda: {}["the butler did it"], "open").run({}, lambda value: value)
    assert result == {"ok": False, "error": "open failed in the game."}


async def test_a_rule_sees_what_the_call_before_it_did_to_a_watched_variable(stage, launch):
    world = {"key": False, "open": False}
    take = commands.Command(lambda: world.update(key=True), "take")
    unlock = commands.Command(lambda: world.update(open=True), "unlock", when={"key": True})
    await stage.start()
    stage.vendor.script(calls(("unlock", {})), "No key.", calls(("take", {}), ("unlock", {})), "Open.")
    game = launch(take, unlock, facts=lambda: {("key", True): world["key"]})
    for opened in (False, True):
        game.say("Open it.")
        await game.settle()
        assert world["open"] == opened


async def test_a_reward_that_the_game_menu_held_back_can_still_be_had_after_a_load(stage, launch):
    paid = []
    await stage.start()
    stage.vendor.script(calls(("pay", {}), text="Here."), calls(("pay", {})), "Paid.")
    game = launch(commands.Command(lambda: paid.append(1), "pay", max_uses=1))
    await game.settle()
    game.client.set_paused(True)
    game.say("Pay me.")
    await game.until(lambda: any(len(each.get("parts") or ()) == 2 for each in game.client.view.bubbles.values()))
    answered = game.client.request({"type": "state.get"})
    await game.until(lambda: answered.answer is not None)  # Whatever the bridge wrote about the call has now come.
    saved = await game.save()
    game.say("Forgotten.")
    vars(game.variables).update(vars(pickle.loads(saved)))
    game.story.follow()
    game.client.set_paused(False)
    await game.settle()
    assert not paid
    game.say("Pay me now.")
    await game.settle()
    assert paid == [1]


async def test_a_rollback_takes_back_a_message_that_had_no_answer_yet(stage, launch):
    await stage.start()
    stage.vendor.responder = lambda request: "Heard."
    game = launch()
    await game.settle()
    before = game.variables.position
    game.say("Regretted.")
    game.variables.position = before
    await game.settle()
    assert game.texts == []


async def test_a_message_is_shown_while_it_waits_and_is_given_back_if_it_is_refused(stage, launch):
    await stage.start(limits={"text_chars": 10})
    stage.vendor.script(says(["Wait", rest := asyncio.Event()]), "Yes.")
    game = launch()
    game.say("one")
    await game.until(lambda: game.texts == ["one", "Wait"])
    game.say("two")
    await game.until(lambda: game.phone.waiting("default") == [("two", "Waiting its turn")])
    rest.set()
    game.say("far too long")
    await game.settle()
    assert not game.phone.waiting("default") and game.variables.draft == "far too long"
    assert "too long" in game.phone.notice


async def test_a_save_of_many_pages_loads_elsewhere_with_the_post_that_follows_it(stage, launch):
    await stage.start(limits={"frame_bytes": 4096})
    game, letters = launch(), [f"{number} " + "x" * 900 for number in range(6)]
    for letter in letters:
        game.story.request({"type": "post", "text": letter})
    await game.settle()
    elsewhere = launch(slot="other", save=await game.save())
    assert len(elsewhere.variables.archive.pages) > 2
    elsewhere.story.request({"type": "post", "text": "After."})
    await elsewhere.settle()
    assert elsewhere.texts == [*letters, "After."]


async def test_a_hosted_bridge_that_refuses_exports_still_saves_and_a_lost_chat_starts_afresh(stage, launch):
    stage.env |= ENV
    await stage.start(hosted={"pins": pins(stage.folder, **ANY_TEXT)})
    tokens = [token("ada", seconds=-600)]
    game = launch(locate=lambda: (stage.bridge.url, tokens.pop() if tokens else token("ada")))
    game.story.request({"type": "post", "text": "A letter."})
    await game.settle()
    saved = await game.save()

    same = launch(locate=lambda: (stage.bridge.url, token("ada")), save=saved)
    await same.settle()
    assert same.texts == ["A letter."] and not same.variables.archive.pages

    other = launch(locate=lambda: (stage.bridge.url, token("bo")))
    other.story.request({"type": "post", "text": "Of the game that is left."})
    await other.settle()
    vars(other.variables).update(vars(pickle.loads(saved)))
    other.story.request({"type": "post", "text": "After."})
    await other.settle()
    assert other.texts == ["After."] and other.phone.notice == CATALOGUES["en"]["tablet.error.unknown_checkpoint"]


async def test_a_save_gives_up_on_a_bridge_that_does_not_answer(stage, launch, monkeypatch):
    monkeypatch.setattr(stories, "EXPORT_S", 0.1)
    await stage.start()
    async with Relay(stage) as relay:
        game = launch(locate=lambda: (relay.url, None))
        game.story.request({"type": "post", "text": "A letter."})
        await game.settle()
        began = time.monotonic()
        saved = pickle.loads(pickle.dumps(game.variables))  # This blocks the loop on which the bridge runs.
        assert 0.1 <= time.monotonic() - began < 10
    assert saved.position == game.variables.position and not saved.archive.pages


async def test_a_refused_token_is_told_to_the_player_and_not_tried_again(stage, launch):
    stage.env["BRIDGE_TOKEN"] = "right" * 5
    await stage.start()
    game = launch(locate=lambda: (stage.bridge.url, "wrong"))
    await game.until(lambda: game.client.has_given_up)
    assert (game.phone.link_status, game.phone.notice) == ("Offline", CATALOGUES["en"]["tablet.error.unauthorized"])


def test_the_studios_words_win_and_a_language_without_a_catalogue_gets_english():
    words = wording.Words(CATALOGUES, "zh-CN", {"tablet.empty": "{name}?"})
    assert (words("empty", name="{name} \\1"), words("retry")) == ("{name} \\1?", "重试")
    assert wording.Words(CATALOGUES, "fi")("retry") == "Retry"
    assert words.for_error({"code": "internal", "message": "KeyError: 1"}) == CATALOGUES["zh"]["tablet.failed"]


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [("", "Fill in"), ("nan", "takes a number"), ("1.5", "whole number"), ("0", "at least 1."), (" ３ ", None)],
)
def test_a_number_in_a_form_is_checked(typed, complaint):
    fields = [{"kind": "group", "fields": [{"kind": "number", "key": "n", "min": 1.0, "integer": True}]}]
    form = forms.Form({"id": "b", "parts": [{"type": "form", "status": "open", "fields": fields}]})
    form.texts["n"] = typed
    with pytest.raises(forms.BadAnswer, match=complaint) if complaint else contextlib.nullcontext():
        assert form.values(wording.Words(CATALOGUES, "en")) == {"n": 3}


def tls_for_loopback(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + datetime.timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


async def test_wss_checks_the_certificate_and_carries_every_size_in_fragments_between_pings(tmp_path, monkeypatch):
    sent = ["", "a" * 125, "b" * 126, "c" * 65_535, "d" * 65_536, "门🚪" * 600_000]

    async def echo(socket):
        for _ in sent:
            message = await socket.recv()
            await (await socket.ping())
            await socket.send([message[:1], message[1:]])
        await socket.close(4001)

    def converse(url):
        socket = websocket.WebSocket(url)
        for message in sent:
            socket.send(message)
        return list(socket.messages()), socket.close_code

    async with serve(echo, "127.0.0.1", 0, ssl=tls_for_loopback(tmp_path / "tls.pem"), max_size=None) as server:
        url = f"wss://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws"
        with pytest.raises(ssl.SSLCertVerificationError):
            await asyncio.to_thread(converse, url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "tls.pem"))
        assert await asyncio.to_thread(converse, url) == (sent, 4001)


async def test_a_link_that_has_gone_silent_is_given_up(monkeypatch):
    monkeypatch.setattr(websocket, "QUIET_S", 0.05)

    async def wait(socket):
        await socket.wait_closed()

    async with serve(wait, "127.0.0.1", 0) as server:
        socket = await asyncio.to_thread(websocket.WebSocket, f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        with pytest.raises(TimeoutError):
            list(socket.messages())  # This blocks the loop on which the server runs.
