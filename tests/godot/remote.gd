extends Node
## Runs GDScript that a test sends on standard input, and prints its value. A test's copy of the project autoloads it.

const PATIENCE_MS := 40_000

var game: Node:
	get:
		return get_tree().current_scene
## Whatever a test wants to keep from one piece of code to the next.
var kept := {}

var _reader := Thread.new()


func _ready() -> void:
	if _is_autoload():
		process_mode = PROCESS_MODE_ALWAYS
		_reader.start(_read)


func _process(_delta: float) -> void:
	if _reader.is_started() and not _reader.is_alive():
		_reader.wait_to_finish()
		get_tree().quit()


func frames(count := 3) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func until(condition: Callable) -> Variant:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await frames(1)
	return condition.call()


func press(event: InputEvent) -> void:
	for is_down: bool in [true, false]:
		var copy := event.duplicate()
		copy.pressed = is_down
		Input.parse_input_event(copy)
		await frames(2)


func key(code: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.physical_keycode = code
	event.unicode = code if code < KEY_SPECIAL else 0
	await press(event)


func type(text: String) -> void:
	for character: String in text:
		var event := InputEventKey.new()
		event.unicode = character.unicode_at(0)
		event.pressed = true
		Input.parse_input_event(event)
	await frames()


func pad(button: JoyButton) -> void:
	var event := InputEventJoypadButton.new()
	event.button_index = button
	await press(event)


func shown(type_name: String) -> Array:
	var controls := get_tree().root.find_children("*", type_name, true, false)
	return controls.filter(func(control: Control) -> bool: return control.is_visible_in_tree())


func labels() -> Array:
	return shown("Label").map(func(label: Label) -> String: return label.text)


func button(text: String) -> Button:
	var found := shown("Button").filter(func(each: Button) -> bool: return each.text.begins_with(text))
	return found[-1] if found else null


func click(text: String, by_touch := false) -> void:
	await until(button.bind(text))
	await frames(6)
	await click_at(button(text).get_global_rect().get_center(), by_touch)


func click_at(point: Vector2, by_touch := false) -> void:
	var event: InputEvent = InputEventScreenTouch.new() if by_touch else InputEventMouseButton.new()
	if not by_touch:
		event.button_index = MOUSE_BUTTON_LEFT
	event.position = get_viewport().get_screen_transform() * point
	await press(event)


func _is_autoload() -> bool:
	return get_parent() == get_tree().root


func _read() -> void:
	var line := PackedByteArray()
	var byte := OS.read_buffer_from_stdin(1)
	while byte:
		if byte[0] == 10:
			_run.call_deferred(JSON.parse_string(line.get_string_from_utf8()))
			line = PackedByteArray()
		else:
			line.append(byte[0])
		byte = OS.read_buffer_from_stdin(1)


func _run(source: String) -> void:
	var script := GDScript.new()
	script.source_code = 'extends "res://remote.gd"\n@warning_ignore_start("untyped_declaration")\n' + source
	var value: Variant = null
	if script.reload() == OK:
		var runner: Node = script.new()
		runner.kept = kept
		add_child(runner)
		value = await runner.run()
	print("value ", JSON.stringify(value))
