extends SceneTree
## The add-on as tests/conformance/driver.py plays it. It is run with no import, so no class has its global name.

signal released

const Client := preload("res://addons/tablet_bridge/tablet_client.gd")

var tablet := Client.new()
var own := {"done": 0, "opened": [], "answers": {}, "saves": {}}
var holding := false
var shown := ""
var reader := Thread.new()


func _initialize() -> void:
	tablet.url = OS.get_cmdline_user_args()[0]
	tablet.locale = "zh_CN"
	tablet.add_command("OpenDoor", "Open a door.", open_door)
	root.add_child(tablet)
	reader.start(read_orders)


func _process(_delta: float) -> bool:
	var view := own.merged({"connected": tablet.state == Client.State.ONLINE, "unread": tablet.unread, "bubbles": []})
	for bubble: Client.Bubble in tablet.bubbles:
		var calls := bubble.parts.filter(func(part: Dictionary) -> bool: return part.type == "command")
		var labels := calls.map(func(part: Dictionary) -> String: return part.label)
		view.bubbles.append(bubble.fields.merged({"text": bubble.text, "labels": labels}, true))
	if JSON.stringify(view) != shown:
		shown = JSON.stringify(view)
		print("view ", shown)
	return not reader.is_alive() and reader.wait_to_finish() == null


func read_orders() -> void:
	var line := PackedByteArray()
	var byte := OS.read_buffer_from_stdin(1)
	while byte:
		if byte[0] == 10:
			carry_out.call_deferred(JSON.parse_string(line.get_string_from_utf8()))
			line = PackedByteArray()
		else:
			line.append(byte[0])
		byte = OS.read_buffer_from_stdin(1)


func open_door(id: int) -> void:
	own.opened.append(id)
	if holding:
		await released


func carry_out(order: Dictionary) -> void:
	own.done = int(order.n)
	var n := str(own.done)
	var result: Client.Result
	match order.op:
		"say":
			result = await tablet.say(order.text, order.contact)
		"event":
			result = await tablet.event(order.text)
		"post":
			result = await tablet.post(order.text)
		"load":
			result = await tablet.load_state(order.saved)
		"fact":
			tablet.set_fact(order.name, order.value)
		"read":
			tablet.mark_read(order.contact)
		"save":
			own.saves[n] = tablet.save_state()
		"hold":
			holding = order.on
			if not holding:
				released.emit()
	if result:
		own.answers[n] = "ok" if result.ok else result.code
