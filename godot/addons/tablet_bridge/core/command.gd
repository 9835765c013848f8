extends RefCounted
## A method that a character may call. Its schema comes from the types of its arguments.

const Result := preload("../tablet_result.gd")

const RULES: Array[String] = [
	"aliases",
	"allowed",
	"confirm",
	"cooldown_s",
	"hidden_until_available",
	"max_per_turn",
	"max_uses",
	"no_memory",
	"only_if_asked",
	"renamed_from",
	"repeatable",
	"timeout_s",
	"when",
]
const JSON_TYPES: Dictionary[int, String] = {
	TYPE_BOOL: "boolean",
	TYPE_INT: "integer",
	TYPE_FLOAT: "number",
	TYPE_STRING: "string",
	TYPE_STRING_NAME: "string",
	TYPE_ARRAY: "array",
	TYPE_DICTIONARY: "object",
}
const AXES: Dictionary[int, Array] = {TYPE_VECTOR2: ["x", "y"], TYPE_VECTOR3: ["x", "y", "z"]}

var spec: Dictionary
var method: Callable
## Why it cannot be used, or empty.
var fault := ""

var _arguments: Array[Dictionary] = []


## A script error does not stop the caller of a method, so only the log shows that a command has failed.
class Run:
	extends Logger

	signal ended

	var failed := false
	var is_over := false
	var value: Variant
	var _thread := OS.get_thread_caller_id()

	func start(method: Callable, values: Array) -> void:
		value = await method.callv(values)
		is_over = true
		ended.emit()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		_code: String,
		_rationale: String,
		_editor_notify: bool,
		error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		failed = failed or (error_type == ERROR_TYPE_SCRIPT and OS.get_thread_caller_id() == _thread)


func _init(name: String, description: String, handler: Callable, rules: Dictionary) -> void:
	method = handler
	var parameters := {"type": "object", "properties": {}, "required": []}
	spec = {"name": name, "description": description, "parameters": parameters}
	_read_arguments()
	var described: Dictionary = rules.get("arguments", {})
	for argument: Dictionary in _arguments:
		var more: Variant = described.get(argument.name, {})
		parameters.properties[argument.name] = _schema(argument).merged(
			more if more is Dictionary else {"description": more}, true
		)
		if not argument.is_optional:
			parameters.required.append(argument.name)
	for key: String in described:
		if not parameters.properties.has(key):
			fault = 'its method has no argument "%s"' % key
	for key: String in rules:
		if key in RULES:
			spec[key] = rules[key]
		elif key != "arguments":
			fault = '"%s" is not one of the rules: %s' % [key, ", ".join(RULES)]
	if not RegEx.create_from_string("^[A-Za-z0-9_.-]{1,64}$").search(name):
		fault = "a name has up to 64 ASCII letters, digits, dots, dashes and underscores"


## Returns the fields of its [code]command.result[/code].
func run(args: Dictionary) -> Dictionary:
	var given := _arguments.duplicate()
	while given and not args.has(given[-1].name) and method.get_bound_arguments_count() == 0:
		given.pop_back()  # Godot then works out the default itself.
	var values := []
	for argument: Dictionary in given:
		values.append(_converted(args[argument.name], argument) if args.has(argument.name) else argument.default)
	var attempt := Run.new()
	# Once the method waits, other scripts run, and their errors are not its own.
	OS.add_logger(attempt)
	attempt.start(method, values)
	OS.remove_logger(attempt)
	if not attempt.is_over:
		await attempt.ended
	var result: Result = attempt.value if attempt.value is Result else Result.new({"value": attempt.value})
	if attempt.failed:
		return {"ok": false, "error": "%s failed in the game." % spec.name}
	return {"ok": true, "value": result.value} if result.ok else {"ok": false, "error": result.message}


func _read_arguments() -> void:
	var owner := method.get_object()
	var known: Array = owner.get_method_list() if owner else []
	if owner is Script:
		known = owner.get_script_method_list()
	var found := known.filter(func(each: Dictionary) -> bool: return each.name == method.get_method())
	if found.is_empty():
		if not method.is_valid() or method.get_argument_count() > 0:
			fault = "give it a named method, since a lambda does not tell the names and types of its arguments"
		return
	var declared: Array = found[0].args
	var defaults: Array = found[0].default_args
	for index: int in declared.size() - method.get_bound_arguments_count():
		var argument: Dictionary = declared[index].duplicate()
		var has_default := index >= declared.size() - defaults.size()
		argument.default = defaults[index - declared.size()] if has_default else null
		# Godot tells only constant defaults, so no other can be filled in before a later argument.
		argument.is_optional = has_default and (argument.default != null or index == declared.size() - 1)
		_arguments.append(argument)


func _schema(argument: Dictionary) -> Dictionary:
	var choices := _enum_of(argument.class_name)
	if choices:
		return {"type": "string", "enum": choices.keys()}
	if AXES.has(argument.type):
		var axes := {}
		for axis: String in AXES[argument.type]:
			axes[axis] = {"type": "number"}
		return {"type": "object", "properties": axes, "required": axes.keys()}
	if argument.hint == PROPERTY_HINT_ARRAY_TYPE:
		return {"type": "array", "items": _schema(_item_of(argument))}
	var is_plain: bool = JSON_TYPES.has(argument.type) and argument.hint != PROPERTY_HINT_DICTIONARY_TYPE
	if argument.type != TYPE_NIL and not is_plain:
		fault = 'a model cannot write the type of its argument "%s"' % argument.name
	return {"type": JSON_TYPES[argument.type]} if JSON_TYPES.has(argument.type) else {}


func _converted(value: Variant, argument: Dictionary) -> Variant:
	var choices := _enum_of(argument.class_name)
	if choices:
		return choices[value]
	if AXES.has(argument.type):
		var vector := Vector3(value.get("x", 0), value.get("y", 0), value.get("z", 0))
		return type_convert(vector, argument.type)
	if argument.hint == PROPERTY_HINT_ARRAY_TYPE:
		var item := _item_of(argument)
		return Array(value.map(_converted.bind(item)), item.type, &"", null)
	return value if argument.type == TYPE_NIL else type_convert(value, argument.type)


## Describes an item of a typed array as if it were an argument.
func _item_of(array: Dictionary) -> Dictionary:
	var item := {"name": array.name, "type": TYPE_OBJECT, "class_name": array.hint_string, "hint": PROPERTY_HINT_NONE}
	for type: int in TYPE_MAX:
		if type_string(type) == array.hint_string or (type == TYPE_INT and _enum_of(array.hint_string)):
			item.type = type
	return item


## Returns the values of an enum by their names in lower case, given a name such as [code]Door.Side[/code].
func _enum_of(path: String) -> Dictionary:
	var owner := method.get_object()
	var enum_name := path.rsplit(".", true, 1)[-1]
	var script: Script = owner if owner is Script else owner.get_script()
	if path.get_basename().ends_with(".gd") and ResourceLoader.exists(path.get_basename()):
		script = load(path.get_basename())
	for global: Dictionary in ProjectSettings.get_global_class_list():
		if global["class"] == path.get_slice(".", 0):
			script = load(global.path)
	while script and not script.get_script_constant_map().has(enum_name):
		script = script.get_base_script()
	var choices := {}
	var declared: Variant = script.get_script_constant_map()[enum_name] if script else null
	for key: String in declared if declared is Dictionary else {}:
		choices[key.to_lower()] = declared[key]
	return choices
