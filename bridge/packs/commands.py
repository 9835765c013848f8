"""Builds the spec of a Python command from its function, and runs it."""

import logging
from typing import Any

from pydantic import ValidationError

from bridge.config.toml import nearest
from bridge.packs.context import Context, Refuse, changes, close, last_call
from bridge.packs.decorators import CommandDeclaration
from bridge.packs.invoke import Crash, invoke
from bridge.packs.plain import NotPlain, is_text, plain
from bridge.packs.scope import Outcome, PackScope
from bridge.packs.signature import BadSignature, is_context, parameters_of, read_argument, read_docstring
from bridge.protocol.shapes import CommandSpec

log = logging.getLogger(__name__)

_OPTIONS = [name for name in CommandSpec.model_fields if name != "parameters"]


class PackCommand:
    def __init__(self, declaration: CommandDeclaration) -> None:
        """Raises `BadSignature` if the function cannot be a command."""
        self.place = declaration.place
        """The file and line that define it."""
        self._function = declaration.function
        self._cleaner = declaration.cleaner
        if not (declaration.cleaner is None or callable(declaration.cleaner)):
            raise BadSignature("cleaner should be a function from the command's value to text.")
        description, described = read_docstring(declaration.function)
        parameters = parameters_of(declaration.function)
        self._contexts = [parameter.name for parameter in parameters if is_context(parameter)]
        self.takes_context = bool(self._contexts)
        self._arguments = {
            parameter.name: read_argument(parameter, described.get(parameter.name))
            for parameter in parameters
            if not is_context(parameter)
        }
        self.spec = self._read_spec(declaration.options, description)

    def _read_spec(self, options: dict[str, Any], description: str) -> CommandSpec:
        for option in options:
            if option not in _OPTIONS:
                raise BadSignature(f"@command has no option {option}. {nearest(option, [*_OPTIONS, 'cleaner'])}")
        schema: dict[str, Any] = {
            "type": "object",
            "properties": {name: argument.schema for name, argument in self._arguments.items()},
        }
        if required := [name for name, argument in self._arguments.items() if argument.required]:
            schema["required"] = required
        name = "".join(word[:1].upper() + word[1:] for word in self._function.__name__.split("_"))
        given = {option: value for option, value in options.items() if value is not None}
        try:
            fields = {"name": name, "description": description, "parameters": schema, **given}
            spec = CommandSpec.model_validate(plain(fields, "@command", convert=True))
        except NotPlain as error:
            raise BadSignature(f"{error}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            if first["loc"] == ("name",):
                raise BadSignature(
                    "a name must be 1-64 ASCII letters, digits, dots, _ and -. "
                    'Write @command(name="OpenDoor"), and list other names in aliases.'
                ) from None
            raise BadSignature(f"{first['loc'][0]}: {first['msg']}.") from None
        return spec

    async def run(self, args: dict[str, Any], scope: PackScope) -> Outcome:
        """Runs the command, and raises nothing but a cancellation. The caller applies the timeout."""
        name = self.spec.name
        context = None
        try:
            context = Context(scope) if self._contexts else None
            value = await invoke(self._function, **self._typed(args), **dict.fromkeys(self._contexts, context))
            outcome = changes(context) if context else Outcome(True)
            outcome.value = plain(value, "its value", convert=True)
        except Refuse as refusal:
            return Outcome(False, error=refusal.reason or f"{name} refused.", final=last_call(context).ok)
        except NotPlain as error:
            log.error("%s: %s failed: %s.", self.place, name, error)
            return Outcome(False, error=f"{name} made a result that cannot be saved. Do not try it again.")
        except Exception as error:
            log.error("%s: %s crashed.", self.place, name, exc_info=error.__cause__ if type(error) is Crash else error)
            reason = f"{name} broke down because of a fault in the game. Do not try it again."
            # An old or lost value may be what it broke on, and it would do so for ever.
            return Outcome(False, error=reason, final=last_call(context).repeat)
        finally:
            if context:
                close(context)
        outcome.memory_text = await self._clean(outcome.value)
        return outcome

    def _typed(self, args: dict[str, Any]) -> dict[str, Any]:
        """Converts JSON arguments to the types, such as enums and dataclasses, that the function declares."""
        if unknown := [name for name in args if name not in self._arguments]:
            raise Refuse(f"{self.spec.name} has no argument {unknown[0]}.")
        typed = {}
        for name, argument in self._arguments.items():
            if args.get(name) is None and not argument.required and "anyOf" not in argument.schema:
                continue
            if name not in args:
                if argument.required:
                    raise Refuse(f"{self.spec.name} needs the argument {name}.")
                continue
            try:
                # The value is copied, so that the function cannot change the arguments that the log holds.
                typed[name] = argument.adapter.validate_python(plain(args[name], name), strict=False)
            except ValidationError as error:
                raise Refuse(f"{name}: {error.errors()[0]['msg']}.") from None
        return typed

    async def _clean(self, value: Any) -> str | None:
        if self._cleaner is None:
            return None
        # If the cleaner fails, the command still counts as a success, but nothing of its value is remembered.
        try:
            text = await invoke(self._cleaner, plain(value, "its value"))
        except (Crash, Refuse) as error:
            log.error("%s: the cleaner of %s crashed.", self.place, self.spec.name, exc_info=error.__cause__ or error)
            return ""
        if not is_text(text):
            log.error("%s: the cleaner of %s should return text.", self.place, self.spec.name)
            return ""
        return str(text)
