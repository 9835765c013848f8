"""A conversation on the `local` provider, through a whole bridge."""

import asyncio

from bridge.client import Client, GameCommand
from bridge.config.model import Config
from bridge.providers.types import Delta, End
from bridge.server import Bridge


async def test_the_next_prompt_is_read_ahead_even_after_a_trim_and_a_summary(tiny, tmp_path):
    local = {"model": str(tiny), "max_reply_tokens": 12, "max_messages": 4, "threads": 1, "extra_body": {"seed": 1}}
    config = Config.model_validate({"provider": "local", "providers": {"local": local}, "context": {"recall": False}})
    wait = GameCommand(name="Wait", description="Wait.", handler=lambda: None)
    async with Bridge(config, {}, tmp_path, port=0) as bridge:
        provider, sent, prefilled = bridge.runtime.providers.get("local"), [], asyncio.Queue()
        prefill, stream = provider.prefill, provider.stream

        async def watched_prefill(prompt, **options):
            await prefill(prompt, **options)
            if prompt.constant == 1:  # The character's own prompt, and not one that decides its calls.
                prefilled.put_nowait(prompt)

        async def scripted_summary():
            """A model of random weights never finishes one."""
            yield Delta("The player counts lines.")
            yield End("stop")

        def watched_stream(prompt):
            sent.append(prompt)
            return scripted_summary() if "Summary so far" in prompt.messages[-1].content else stream(prompt)

        provider.prefill, provider.stream = watched_prefill, watched_stream
        async with Client(bridge.url, "slot", commands=[wait]) as client:
            await client.set_state({"door": "open"})
            for number in range(4):
                ahead = await prefilled.get()
                while number == 3 and "ummary" not in ahead.messages[1].content:
                    ahead = await prefilled.get()
                sent.clear()
                await client.ask(f"Line {number}")
                spoken = next(prompt for prompt in sent if prompt.constant == 1)
                assert ahead.messages[0] == spoken.messages[0]
                assert not number or ahead.messages[:-1] == spoken.messages[: len(ahead.messages) - 1]


async def test_generate_is_held_to_its_choices(tiny, tmp_path):
    local = {"model": str(tiny), "max_reply_tokens": 200, "threads": 1, "extra_body": {"seed": 1}}
    config = Config.model_validate({"provider": "local", "providers": {"local": local}})
    async with Bridge(config, {}, tmp_path, port=0) as bridge, Client(bridge.url, "slot") as client:
        assert await client.generate("Which mood?", choices=["calm", "生气"]) in ("calm", "生气")
