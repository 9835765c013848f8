"""The sections for budgets and for hosting. Docstrings here become tables of `docs/config.md`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bridge.config.section import Positive, Seconds, Section


class Allowance(Section):
    """`[budget.player]` and `[budget.total]`. What is left out has no limit."""

    messages_per_minute: Positive | None = None
    """Most requests for a turn in any 60 s, even faulty ones: `too_fast`. Hosted default for a player: 20."""
    tokens_per_day: Positive | None = None
    """Prompt and reply tokens, background work included. Hosted default for a player: 1000000."""
    money_per_day: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """Most spending in a day, in the currency of `providers.NAME.price`."""


class BudgetConfig(Section):
    """`[budget]`"""

    utc_offset_h: Annotated[float, Field(ge=-12, le=14)] = 0
    """The time zone whose midnight starts a new day; 8 for China."""
    concurrency: dict[str, Positive] = Field(default_factory=dict)
    """By provider, the most requests at once. Bridges on one database each take an equal share."""
    queue_wait_s: Seconds = 30
    """How long a request waits for a free place at its provider: `rate_limited`."""
    player: Allowance = Field(default_factory=Allowance)
    """The allowance of each player, or of each slot when not hosted: `budget_spent`."""
    total: Allowance = Field(default_factory=Allowance)
    """The allowance of all players together: `total_budget_spent`."""


class HostedConfig(Section):
    """`[hosted]`. With this section, even empty, every client needs a player token and is not trusted."""

    secret_env: list[str] = Field(default_factory=lambda: ["BRIDGE_JWT_SECRET", "BRIDGE_JWT_SECRET_OLD"])
    """Variables that hold HS256 secrets of 32 bytes or more. `tablet-bridge token` signs with the first."""
    public_keys: list[Path] = Field(default_factory=list)
    """PEM or JWKS files with RSA, EC or Ed25519 public keys. Read again when they change."""
    issuer: str | None = None
    """The `iss` that a token must have."""
    audience: str | None = None
    """The `aud` that a token must have."""
    max_token_s: Seconds = 3600
    """The furthest ahead that a token may expire, and how long a login by ticket lasts."""
    origins: list[str] = Field(default_factory=list)
    """Web origins that may connect, such as `https://play.example.com`; `*` for any."""
    tls_cert: Path | None = None
    """A PEM certificate chain, to serve `wss://` without a proxy."""
    tls_key: Path | None = None
    """The certificate's private key. Default: in the same file."""
    pins: Path | None = None
    """A file of the commands, contacts, facts and texts that a client may send: `not_pinned`. Default: none."""
    providers: list[str] | None = None
    """The providers that a client may choose. Default: `provider` and `fallback`."""
    portable_saves: bool = False
    """Allow `checkpoint.export` and `checkpoint.import`, with which a player can read and forge a slot's log."""
    event_chars: Positive = 1000
    """Most characters in an `event` or `post`, with its attachment: `text_too_long`."""
    slots_per_player: Positive = 16
    """Most slots that one player may have: `too_many_slots`."""
    slot_bytes: Positive = 16 << 20
    """The size of a log past which it takes no new messages: `slot_full`."""
    connections_per_player: Positive = 8
    """Most connections from one player to one bridge: `too_many_connections`."""
    connections: Positive = 5000
    """Most sockets on one bridge: HTTP 503."""
    frames_per_minute: Positive = 600
    """Most frames [from a player](hosting.md#pace) to one bridge, plus as many that change facts: `too_fast`."""
    drain_s: Seconds = 30
    """How long turns may go on after SIGTERM."""
    log_text: bool = False
    """Write what players and models say into the JSON log."""
