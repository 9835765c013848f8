import asyncio
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bridge.packs.scope import Outcome

BOTH = pytest.mark.parametrize("kind", ["def", "async def"])


@pytest.fixture
def shared(monkeypatch):
    """An object that a pack reaches with `import shared`."""
    monkeypatch.setitem(sys.modules, "shared", SimpleNamespace())
    return sys.modules["shared"]


@BOTH
async def test_only_what_changed_is_returned_and_the_scope_is_untouched(pack, scope, kind):
    packs = pack(f"""
        @command
        {kind} f(ctx: Context):
            ctx.state["bag"].append(ctx.facts["gift"])
            ctx.state["flag"] = True
            del ctx.state["old"]
            ctx.set_fact("seen", [1])
            ctx.set_fact("plot", "twist", hidden=True)
            return ctx.slot, ctx.facts["seen"]
    """)
    scope = replace(scope, state={"bag": [], "flag": 1, "old": 1, "same": 1}, facts={"gift": "key"})
    outcome = await packs.commands["F"].run({}, scope)
    assert outcome == Outcome(
        True,
        ["slot", [1]],
        state={"bag": ["key"], "flag": True, "old": None},
        facts={"seen": [1]},
        hidden_facts={"plot": "twist"},
    )
    assert (scope.state, scope.facts) == ({"bag": [], "flag": 1, "old": 1, "same": 1}, {"gift": "key"})


async def test_arguments_arrive_as_the_types_asked_for(pack, scope):
    command = pack("""
        Room = Enum("Room", {"LAB": "lab"})
        @command
        def f(room: Room, count: Annotated[int, Field(le=3)] = 2): return [room.name, count]
    """).commands["F"]
    assert (await command.run({"room": "lab", "count": None}, scope)).value == ["LAB", 2]
    for args, named in [({}, "room"), ({"room": "lab", "count": 4}, "count"), ({"room": "lab", "x": 1}, "argument x")]:
        assert named in (await command.run(args, scope)).error


@BOTH
async def test_a_refusal_keeps_its_reason_and_changes_nothing(pack, scope, kind):
    packs = pack(f"@command\n{kind} f(ctx): ctx.state['a'] = 1; ctx.set_fact('a', 1); raise Refuse('Locked.')")
    assert await packs.commands["F"].run({}, scope) == Outcome(False, error="Locked.")


@BOTH
@pytest.mark.parametrize("error", ["OSError", "SystemExit", "StopIteration", "asyncio.CancelledError", "TimeoutError"])
async def test_a_crash_is_logged_and_the_model_sees_no_internals(pack, scope, caplog, kind, error):
    packs = pack(f"@command\n{kind} f(ctx): ctx.state['a'] = 1; raise {error}('secret')")
    outcome = await packs.commands["F"].run({}, scope)
    assert (outcome.ok, outcome.state) == (False, {})
    assert "secret" not in outcome.error
    assert "secret" in caplog.text
    assert 'pack.py", line 3' in caplog.text


@pytest.mark.parametrize(
    ("body", "logged"),
    [
        ("return object()", "of type object"),
        ("return float('nan')", "nan"),
        ("return 2 ** 70", "64 bits"),
        ("return chr(0xD800)", "surrogate"),
        ("return iter(int, 1)", "callable_iterator"),
        ("loop = []; loop.append(loop); return loop", "holds itself"),
        ("ctx.state['doors'] = {1: 'open'}", "ctx.state['doors'] has the key 1"),
        ("ctx.state['seen'] = {1}", "of type set"),
        ("ctx.set_fact('f', object())", "the fact 'f'"),
    ],
)
async def test_data_that_cannot_be_saved_fails_the_command(pack, scope, caplog, body, logged):
    outcome = await pack(f"@command\ndef f(ctx): {body}").commands["F"].run({}, scope)
    assert (outcome.ok, outcome.state) == (False, {})
    assert logged in caplog.text


async def test_ordinary_python_values_become_json(pack, scope):
    packs = pack("""
        import datetime
        @dataclass
        class At: x: int
        @command
        def f(): return {1: At(2), "day": datetime.date(2030, 1, 2), "set": {3}}
    """)
    assert (await packs.commands["F"].run({}, scope)).value == {"1": {"x": 2}, "day": "2030-01-02", "set": [3]}


@pytest.mark.parametrize(("cleaner", "memory"), [("lambda v: v.pop('a')", "x"), ("lambda v: 1 / 0", ""), ("len", "")])
async def test_a_cleaner_changes_only_what_is_remembered(pack, scope, cleaner, memory):
    packs = pack(f"@command(cleaner={cleaner})\ndef f(): return {{'a': 'x'}}")
    assert await packs.commands["F"].run({}, scope) == Outcome(True, {"a": "x"}, memory_text=memory)


@pytest.mark.parametrize(("kind", "call"), [("def", "ctx.call_sync"), ("async def", "await ctx.call")])
async def test_a_command_calls_the_game(pack, scope, kind, call):
    async def game(name, args, has_read):
        return Outcome(True, [name, args]) if args["name"] else Outcome(False, error="Jammed.")

    command = pack(f"@command\n{kind} f(who: str, ctx): return {call}('play_sound', name=who)").commands["F"]
    playing = replace(scope, game_commands=["PlaySound"], call_game=game)
    assert (await command.run({"who": "ada"}, playing)).value == ["PlaySound", {"name": "ada"}]
    assert (await command.run({"who": ""}, playing)).error == "Jammed."
    assert "no command play_sound" in (await command.run({"who": "ada"}, scope)).error


@pytest.mark.parametrize(("kind", "call", "fix"), [("def", "call", "call_sync"), ("async def", "call_sync", "await")])
async def test_the_wrong_form_of_call_fails_at_once(pack, scope, caplog, kind, call, fix):
    assert not (await pack(f"@command\n{kind} f(ctx): ctx.{call}('X')").commands["F"].run({}, scope)).ok
    assert fix in caplog.text


async def test_a_thread_that_outlives_its_command_cannot_reach_the_game(pack, scope, shared):
    calls, asked, shared.done = [], asyncio.Event(), threading.Event()

    async def game(name, args, has_read):
        calls.append(name)
        asked.set()
        await asyncio.Event().wait()

    packs = pack("""
        import shared
        @command
        def f(ctx):
            for name in "AB":
                try:
                    ctx.call_sync(name)
                except BaseException:
                    pass
            shared.done.set()
    """)
    task = asyncio.create_task(packs.commands["F"].run({}, replace(scope, game_commands=["A", "B"], call_game=game)))
    await asked.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(shared.done.wait, 30)
    assert calls == ["A"]


async def test_blocked_commands_starve_no_other(pack, scope, shared):
    shared.everyone = threading.Barrier(64, timeout=30)
    command = pack("import shared\n@command\ndef f(): shared.everyone.wait()").commands["F"]
    assert all(outcome.ok for outcome in await asyncio.gather(*(command.run({}, scope) for _ in range(64))))


def test_a_hung_command_does_not_block_the_exit():
    code = (
        "import asyncio, threading; from bridge.packs.invoke import invoke\n"
        "async def main(): await asyncio.wait([asyncio.create_task(invoke(threading.Event().wait))], timeout=0)\n"
        "asyncio.run(main()); print(threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).strip() == "2"
