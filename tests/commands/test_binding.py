import pytest

from bridge.commands.binding import bind
from bridge.commands.effects import Effect, Effects
from bridge.commands.registry import Registry, check_spec, check_specs
from bridge.commands.teaching import teach, tool_schemas
from bridge.decoding.reply import ReplyDecoder
from bridge.errors import BridgeError
from bridge.protocol.shapes import CommandSpec


def spec(name, properties, required=(), schema=None, **fields):
    parameters = {"type": "object", "properties": properties, "required": list(required)} | (schema or {})
    return CommandSpec(name=name, parameters=parameters, **fields)


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
POINT = {"type": "object", "properties": {"x": {"type": "number"}, "y": {"type": "number"}}, "required": ["x"]}
SPECS = [
    spec("Lift", {"deck": WHOLE | {"maximum": 9}, "is_fast": {"type": "boolean"}}, ["deck"], aliases=["电梯"]),
    spec("Brew", {"drink": {"enum": ["green_tea", "Coffee"]}, "note": TEXT}, ["drink"], description="Make a drink."),
    spec("Fly", {"to": {"$ref": "#/$defs/Point"}}, ["to"], {"$defs": {"Point": POINT}}),
    spec("Pack", {"ids": {"type": "array", "items": WHOLE}, "box": {"anyOf": [WHOLE, {"type": "null"}]}}),
    spec("Tune", {}, schema={"additionalProperties": WHOLE}),
    CommandSpec(name="Honk", parameters={}),
]
REGISTRY = Registry(SPECS)


def gate(tag, registry=REGISTRY):
    (call,) = ReplyDecoder("tag", 8192).feed(f"[CMD:{tag}]")
    return bind(registry, call)


@pytest.mark.parametrize(
    ("tag", "name", "args"),
    [
        ("l_ift(DECK='７', IsFast=True)", "Lift", {"deck": 7, "is_fast": True}),
        ("电梯(2.0, off)", "Lift", {"deck": 2, "is_fast": False}),
        ("Lift({deck: 2, is_fast: null})", "Lift", {"deck": 2}),
        ("Brew(Green Tea, note=12)", "Brew", {"drink": "green_tea", "note": "12"}),
        ("Brew(coffee, None)", "Brew", {"drink": "Coffee", "note": "None"}),
        ("Fly({X: '1.50'})", "Fly", {"to": {"x": 1.5}}),
        ("Fly({to: {x: 1}})", "Fly", {"to": {"x": 1}}),
        ("Pack('[1, \"2\"]', None)", "Pack", {"ids": [1, 2], "box": None}),
        ("Pack(3, box='4')", "Pack", {"ids": [3], "box": 4}),
        ("Tune(bass='3')", "Tune", {"bass": 3}),
        ("Honk", "Honk", {}),
    ],
)
def test_arguments_get_the_names_and_types_of_the_schema(tag, name, args):
    bound = gate(tag)
    assert (bound.spec.name, repr(bound.args)) == (name, repr(args))


@pytest.mark.parametrize(
    ("tag", "told"),
    [
        ("Lift(1.5)", "type integer"),
        ("Lift(true)", "type integer"),
        ("Lift(1_0)", "type integer"),
        ("Lift(-1e30)", "too large"),
        ("Lift(10)", "maximum is 9"),
        ("Lift()", "missing deck"),
        ("Lift(1, deck=2)", "deck twice"),
        ("Lift(1, true, 3)", "too many"),
        ("Lift(1, maybe)", "type boolean"),
        ("Brew(tea)", '"green_tea", "Coffee"'),
        ("Fly({x: NaN})", "to.x"),
        ("Fly({x: 1, z: 2})", '"z"'),
        ("Pack('1, 2')", "type array"),
        ("Honk(times=2)", '"times"'),
    ],
)
def test_a_bad_argument_is_refused_with_the_reason(tag, told):
    refusal = gate(tag)
    assert refusal.code == "bad_argument"
    assert told in refusal.message


def test_a_contact_can_neither_call_nor_learn_of_other_commands():
    own = REGISTRY.only(["honk", "NotYetRegistered"])
    refusal = gate("电梯(1)", own)
    assert refusal.code == "unknown_command"
    assert "Honk" in refusal.message
    assert "Lift" not in refusal.message + "".join(teach(own, "tag"))
    assert REGISTRY.only(None).specs == REGISTRY.only(["*"]).specs == REGISTRY.specs
    assert not any(teach(REGISTRY.only([]), "tag"))
    assert list(REGISTRY.only(["*", "!honk", "!Unknown"]).specs) == [s for s in REGISTRY.specs if s.name != "Honk"]


def test_a_later_command_replaces_an_earlier_one_with_its_aliases():
    registry = Registry([*SPECS, CommandSpec(name="LIFT")])
    assert registry.find("lift").name == "LIFT"
    assert registry.find("电梯") is None


@pytest.mark.parametrize(
    "bad",
    [
        CommandSpec(name="A", parameters={"type": "string"}),
        CommandSpec(name="A", parameters={"properties": []}),
        CommandSpec(name="_"),
        spec("A", {"x": {"type": "int"}}),
        spec("A", {"x": {"maximum": float("nan")}}),
        spec("A", {"x": {"pattern": "("}}),
        spec("A", {"x": {"$ref": "other.json"}}),
        spec("A", {"x": {"$ref": "#/$defs/Missing"}}),
        spec("A", {"x": {"anyOf": [{"$ref": "#/properties/x"}]}}),
        spec("A", {"x": TEXT}, allowed={"y": "list"}),
    ],
)
def test_a_bad_spec_is_refused_by_name(bad):
    with pytest.raises(BridgeError, match=f"Command {bad.name}:") as error:
        check_spec(bad)
    assert error.value.code == "bad_command"


def test_names_and_aliases_may_not_collide():
    check_specs([*SPECS, spec("Tree", {"twigs": {"type": "array", "items": {"$ref": "#"}}}, aliases=["tree"])])
    for other in (CommandSpec(name="li_ft"), CommandSpec(name="Horn", aliases=["HONK"])):
        with pytest.raises(BridgeError, match="is taken by"):
            check_specs([*SPECS, other])


@pytest.mark.parametrize("format", ["tag", "json"])
def test_the_teaching_is_stable_and_its_examples_are_read_as_calls(format):
    text = "\n".join(teach(REGISTRY, format))
    assert text == "\n".join(teach(Registry(reversed(SPECS)), format))
    assert all(part in text for part in ("- Make a drink: ", '<"green_tea"|"Coffee">', "<string, optional>"))
    example = next(line for line in text.splitlines() if "SetHeater" in line).removeprefix("You: ")
    (call,) = ReplyDecoder(format, 8192).feed(example)
    assert (call.name, call.args, call.problem) == ("SetHeater", {"on": True}, None)


def test_deepseek_accepts_the_tool_schemas():
    recipe = pytest.importorskip("deepseek_recipe")
    body = {"model": "deepseek-flash", "messages": [{"role": "user", "content": "hi"}], "tools": tool_schemas(REGISTRY)}
    options = recipe.ConversionOptions().with_model_alias("deepseek-flash", recipe.ModelVersion.DeepseekV41Flash)
    assert recipe.ChatCompletionRequest(body).convert(options).conversation is not None


@pytest.mark.parametrize(
    ("ways", "twins"),
    [
        ("tag tag", [None, None]),
        ("tag tool tool", [None, "0", None]),
        ("tag tag tool tool tool json", [None, None, "0", "1", None, "0"]),
    ],
)
def test_a_call_made_in_several_ways_runs_as_often_as_the_most(ways, twins):
    effects, found = Effects(), []
    for number, via in enumerate(ways.split()):
        found.append(effects.twin(SPECS[0], {"deck": 1}, via))
        if not found[-1]:
            effects.add(SPECS[0], Effect(str(number), "Lift", {"deck": 1}, formats={via}))
    assert found == twins
    assert effects.twin(SPECS[0], {"deck": True}, "markup") is None
