extends Node2D
## The sample game: walk through the station, pull out the tablet, and ask for a door.

enum Room { LAB, GALLEY, DOCK }
enum Item { KEY, BATTERY, MEDKIT }

const World := preload("world.gd")

const SAVE := "user://quicksave.cfg"
const SPEED := 220.0
const DOOR_NUMBER := {"id": {"description": "1 is the lab, 2 the galley and 3 the dock.", "minimum": 1, "maximum": 3}}
const KEYS: Dictionary[Key, Vector2] = {
	KEY_W: Vector2.UP, KEY_A: Vector2.LEFT, KEY_S: Vector2.DOWN, KEY_D: Vector2.RIGHT
}

var world := World.new()

var _target := Vector2.INF

@onready var tablet: TabletClient = $TabletClient
@onready var view: TabletView = %Tablet
@onready var _deck: Node2D = $Deck
@onready var _camera: Camera2D = $Camera
@onready var _toast: Label = %Toast


func _ready() -> void:
	tablet.add_command("OpenDoor", "Open a door.", open_door, {"arguments": DOOR_NUMBER})
	tablet.add_command("CloseDoor", "Close a door.", close_door, {"arguments": DOOR_NUMBER})
	tablet.add_command("SetLight", "Turn a room's light on or off.", set_light)
	tablet.add_command(
		"GiveItem", "Give the player an item.", give_item, {"arguments": {"count": {"minimum": 1, "maximum": 3}}}
	)
	tablet.add_command("ListTasks", "Show the player's tasks.", list_tasks)
	tablet.add_command(
		"JettisonCargo", "Throw the dock's cargo into space.", jettison, {"confirm": true, "max_uses": 1}
	)
	_start(World.new(), "")
	view.close_requested.connect(show_tablet.bind(false))
	%Toggle.pressed.connect(func() -> void: show_tablet(not view.visible))
	%Save.pressed.connect(quicksave)
	%Load.pressed.connect(quickload)


func _process(delta: float) -> void:
	_walk(delta)
	tablet.set_fact("player_is_in", "hall" if world.room() < 0 else World.ROOM_NAMES[world.room()])
	tablet.set_fact("carries", world.items)
	for index: int in World.ROOMS.size():
		tablet.set_fact("door_%d" % (index + 1), "open" if world.open[index] else "closed")
		tablet.set_fact(World.ROOM_NAMES[index] + "_light", "on" if world.lit[index] else "off")
	var news := not (view.visible or tablet.unread.is_empty())
	%Toggle.text = tr("Tablet") + " (T)" + (" ●" if news else "")
	var beside := view.size.x / 2 + 8 if view.visible else 0.0
	_camera.position.x = lerpf(_camera.position.x, beside, minf(1, 8 * delta))


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		_target = make_input_local(event).position
	elif _is_press(event, KEY_T, JOY_BUTTON_Y):
		show_tablet(not view.visible)
	elif _is_press(event, KEY_F5, JOY_BUTTON_START):
		quicksave()
	elif _is_press(event, KEY_F9, JOY_BUTTON_BACK):
		quickload()


func open_door(id: int) -> Variant:
	if id == 3 and not world.items.has("key"):
		return TabletClient.failure("Door 3 is locked, and the player does not have the key.")
	world.open[id - 1] = true
	return null


func close_door(id: int) -> Variant:
	if world.is_in_doorway(id - 1):
		return TabletClient.failure("The player is standing in the doorway.")
	world.open[id - 1] = false
	return null


func set_light(room: Room, on: bool) -> void:
	world.lit[room] = on


func give_item(item: Item, count := 1) -> void:
	var key: String = Item.find_key(item).to_lower()
	world.items[key] = world.items.get(key, 0) + count


func list_tasks() -> Array[Dictionary]:
	return [
		{"text": tr("Light the lab"), "done": world.lit[Room.LAB]},
		{"text": tr("Get the key, and open the dock"), "done": world.open[Room.DOCK]},
		{"text": tr("Have Ada jettison the cargo"), "done": not world.has_cargo},
	]


func jettison() -> void:
	world.has_cargo = false


## The world and the conversation are saved in the same instant.
func quicksave() -> void:
	var file := ConfigFile.new()
	file.set_value("save", "world", world.to_save())
	file.set_value("save", "tablet", tablet.save_state())
	_announce("Saved" if file.save(SAVE) == OK else "The game could not be saved")


func quickload() -> void:
	var file := ConfigFile.new()
	if file.load(SAVE) != OK:
		_announce("There is no save yet")
		return
	var loaded := World.new()
	loaded.restore(file.get_value("save", "world"))
	_start(loaded, file.get_value("save", "tablet"))
	_announce("Loaded")


func show_tablet(shown: bool) -> void:
	view.visible = shown
	_deck.holds_tablet = shown
	if shown:
		view.focus.call_deferred()  # Or else the key that opened it would be typed into it.
		create_tween().tween_property(view, "modulate:a", 1.0, 0.15).from(0.0)


func _start(next: World, conversation: String) -> void:
	world = next
	_deck.world = next
	_target = Vector2.INF
	tablet.load_state(conversation)
	if not conversation:
		tablet.post(tr("Welcome aboard. Everything is shut, so tell me which door to open."))


func _walk(delta: float) -> void:
	var direction := Vector2.ZERO
	if not view.has_focus_inside():
		direction = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
		for key: Key in KEYS:
			direction += KEYS[key] * float(Input.is_physical_key_pressed(key))
	if direction or world.player.distance_to(_target) < 6:
		_target = Vector2.INF
	elif _target.is_finite():
		direction = world.player.direction_to(_target)
	if direction:
		_deck.facing = _deck.facing.slerp(direction.normalized(), minf(1, 14 * delta))
		world.walk(direction.limit_length() * SPEED * minf(delta, 0.05))


func _announce(text: String) -> void:
	_toast.text = text
	create_tween().tween_property(_toast, "modulate:a", 0.0, 2).from(1.0).set_ease(Tween.EASE_IN).set_trans(
		Tween.TRANS_QUART
	)


static func _is_press(event: InputEvent, key: Key, button: JoyButton) -> bool:
	var is_key: bool = event is InputEventKey and event.keycode == key
	var is_button: bool = event is InputEventJoypadButton and event.button_index == button
	return (is_key or is_button) and event.is_pressed() and not event.is_echo()
