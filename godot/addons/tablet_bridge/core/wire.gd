extends RefCounted
## Turns values into JSON that the bridge takes, and back.

const LARGEST_WHOLE_FLOAT := 9007199254740992.0

# Godot writes these into JSON unescaped, which no other reader accepts.
static var _controls := RegEx.create_from_string("[\\x01-\\x08\\x0b\\x0e-\\x1f]")


static func new_id() -> String:
	return Crypto.new().generate_random_bytes(12).hex_encode()


static func encode(value: Variant) -> String:
	return JSON.stringify(plain(value), "", false, true)


## Returns an empty dictionary for anything but a JSON object.
static func decode(text: String) -> Dictionary:
	var json := JSON.new()
	return _with_integers(json.data) if json.parse(text) == OK and json.data is Dictionary else {}


## Returns a copy that has only JSON's types.
static func plain(value: Variant) -> Variant:
	var copy: Variant = value
	match typeof(value):
		TYPE_NIL, TYPE_BOOL, TYPE_INT:
			pass
		TYPE_FLOAT:
			copy = value if is_finite(value) else null
		TYPE_VECTOR2, TYPE_VECTOR2I:
			copy = plain({"x": value.x, "y": value.y})
		TYPE_VECTOR3, TYPE_VECTOR3I:
			copy = plain({"x": value.x, "y": value.y, "z": value.z})
		TYPE_DICTIONARY:
			copy = {}
			for key: Variant in value:
				copy[plain(str(key))] = plain(value[key])
		var type when type >= TYPE_ARRAY:
			copy = []
			for item: Variant in value:
				copy.append(plain(item))
		_:
			copy = _controls.sub(str(value), " ", true)
	return copy


## Godot reads every number as a float.
static func _with_integers(value: Variant) -> Variant:
	if value is Dictionary:
		for key: String in value:
			value[key] = _with_integers(value[key])
	elif value is Array:
		for index: int in value.size():
			value[index] = _with_integers(value[index])
	elif value is float and value == floorf(value) and absf(value) < LARGEST_WHOLE_FLOAT:
		return int(value)
	return value
