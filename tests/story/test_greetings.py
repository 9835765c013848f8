"""A contact's `greeting` is the first bubble of its thread."""

HELLO = "Tickets. [CMD:OpenDoor(id=1)]"


def thread(game, contact):
    return [each["text"] for each in game.bubbles.values() if each["contact"] == contact]


async def test_it_comes_once_and_the_model_remembers_it_as_its_own(stage):
    await stage.start(contacts={"mira": {"greeting": HELLO}})
    stage.vendor.responder = lambda request: "Thanks."
    game = await stage.join()
    await game.until(lambda: thread(game, "mira") == [HELLO])
    assert not stage.vendor.requests
    await game.ask("Here.", contact="mira")
    await game.ended(await game.ok("retry", contact="mira"))
    own = [each["content"] for each in stage.vendor.requests[-1].body["messages"] if each["role"] == "assistant"]
    assert len(own) == 1 and own[0].startswith("Tickets.")
    await stage.start()
    game = await stage.join()
    await game.ask("Bye.", contact="mira")
    assert thread(game, "mira") == [HELLO, "Here.", "Thanks.", "Bye.", "Thanks."]


async def test_it_waits_until_the_contact_is_visible_and_rewinds_with_a_save(stage):
    greeting = {"en": "Tickets.", "zh": "船票。"}
    await stage.start(contacts={"mira": {"greeting": greeting, "visible": False}, "default": {}})
    game = await stage.join(locale="zh-CN")
    await game.ok("post", text="Night falls.")
    before = (await game.ok("checkpoint.create"))["checkpoint"]
    for _ in range(2):
        assert thread(game, "mira") == []
        await game.ok("contact.set", contact="mira", visible=True)
        await game.until(lambda: thread(game, "mira") == ["船票。"])
        after = (await game.ok("checkpoint.create"))["checkpoint"]
        await game.ok("checkpoint.load", checkpoint=before)
    await game.ok("checkpoint.load", checkpoint=after)
    await game.ok("post", contact="mira", text="Well?")
    assert thread(game, "mira") == ["船票。", "Well?"]


async def test_a_patch_greets_only_in_the_empty_threads_of_an_old_save(stage):
    await stage.start(contacts={"mira": {}, "bo": {}})
    stage.vendor.responder = lambda request: "Hm."
    await (await stage.join()).ask("Hi.", contact="mira")
    crew = {"members": ["bo", "mira"], "greeting": "All aboard."}
    await stage.start(contacts={"mira": {"greeting": HELLO}, "bo": {}, "crew": crew})
    game = await stage.join()
    await game.until(lambda: thread(game, "crew") == ["All aboard."])
    assert thread(game, "mira") == ["Hi.", "Hm."]
    assert [*game.bubbles.values()][-1]["speaker"] == "bo"
    await game.ok("checkpoint.load", checkpoint="")
    await game.until(lambda: thread(game, "mira") == [HELLO])
