"""A trust meter from 0 to 100 for each character, kept in the hidden fact `trust`."""

from typing import Literal

from bridge import Context, command

STEPS = {"much_more": 20, "more": 10, "less": -10, "much_less": -20}


# The model picks a word and not a number, so no message is worth more than one step. `max_per_turn` counts the calls of
# a reply together with those of its retries.
@command(max_per_turn=1, no_memory=True)
def change_trust(change: Literal["much_more", "more", "less", "much_less"], ctx: Context) -> None:
    """Call it when what the player has just said or done makes you trust them more, or less."""
    trust = ctx.facts.get("trust", 0) + STEPS[change]
    ctx.set_fact("trust", max(0, min(100, trust)), hidden=True, contact=ctx.contact)
