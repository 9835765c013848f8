"""The pack that this save was played with."""

from bridge import Context, command


@command
def brew(ctx: Context) -> str:
    """Make the player a cup of tea."""
    ctx.state["cups"] = ctx.state.get("cups", 0) + 1
    ctx.post(f"Cup {ctx.state['cups']} is ready.", when={"kettle": "hot"})
    return f"cup {ctx.state['cups']}"
