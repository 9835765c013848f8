"""The `[memory]` section of `bridge.toml`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bridge.config.section import Section


class MemoryConfig(Section):
    """`[memory]`. `context.summary` and `context.recall` turn the two on and off."""

    provider: str | None = None
    """Who writes summaries. Default: the provider whose context was trimmed."""
    summary_tokens: Annotated[int, Field(ge=50, le=8000)] = 600
    """Most tokens of summary in a request."""
    summary_every: Annotated[int, Field(ge=0, le=1000)] = 30
    """With recall on, the trimmed messages that may wait for the next summary. With 0, each trim is summarised."""
    summary_prompt: Annotated[str, Field(pattern=r"\S")] | None = None
    """Replaces the instructions for writing a summary. `{words}` in it becomes the most words that will fit."""
    recall_tokens: Annotated[int, Field(ge=0, le=32000)] = 1000
    """Most tokens of recalled lines in a request. For `local` the default is 150, unless there is `lore`."""
    search: bool = True
    """Offer the model `searchMemory` once there is something to find."""
    shared: list[str] = Field(default_factory=list)
    """Contacts whose conversations every other contact may recall; `"*"` is all."""
    lore: Path | None = None
    """A folder of Markdown, text and lorebooks to recall from. A subfolder is for the contact of that id alone."""
    embeddings: bool = False
    """Also find memories, lore and commands by their meaning, with a model of 220 MB. `init` turns it on."""
    embedding_model: str = "ibm-granite/granite-embedding-107m-multilingual"
    """A sentence encoder of the BERT or XLM-RoBERTa family on the Hugging Face hub."""
    embedding_folder: Path | None = None
    """A folder that holds such a model, used in place of the hub."""


class Config(Section):
    memory: MemoryConfig = Field(default_factory=MemoryConfig)
