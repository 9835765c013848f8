extends RefCounted
## All that the sample saves, and where the player can walk.

const HALL := Rect2(-370, 30, 740, 170)
## Door 1 leads to the first, and so on.
const ROOMS: Array[Rect2] = [Rect2(-370, -230, 230, 236), Rect2(-115, -230, 230, 236), Rect2(140, -230, 230, 236)]
const ROOM_NAMES: Array[String] = ["lab", "galley", "dock"]
const DOOR_WIDTH := 84.0
const PLAYER_RADIUS := 16.0
const SAVED: Array[StringName] = [&"player", &"open", &"lit", &"items", &"has_cargo"]

var player := Vector2(-120, 130)
var open: Array[bool] = [false, false, false]
var lit: Array[bool] = [false, true, false]
var items := {}
var has_cargo := true


static func doorway(index: int) -> Rect2:
	var room := ROOMS[index]
	return Rect2(room.get_center().x - DOOR_WIDTH / 2, room.end.y, DOOR_WIDTH, HALL.position.y - room.end.y)


## Returns the index of the room that the player is in, or -1 in the hall.
func room() -> int:
	return ROOMS.find_custom(func(each: Rect2) -> bool: return each.has_point(player))


func is_in_doorway(index: int) -> bool:
	return doorway(index).grow_individual(0, PLAYER_RADIUS - 1, 0, PLAYER_RADIUS - 1).has_point(player)


## Moves the player, who slides along the walls.
func walk(step: Vector2) -> void:
	for part: Vector2 in [Vector2(step.x, 0), Vector2(0, step.y)]:
		if _is_free(player + part):
			player += part


func to_save() -> Dictionary:
	var saved := {}
	for property: StringName in SAVED:
		saved[property] = get(property)
	return saved


func restore(saved: Dictionary) -> void:
	for property: StringName in SAVED:
		set(property, saved[property])


func _is_free(point: Vector2) -> bool:
	var floors: Array[Rect2] = ROOMS.duplicate()
	floors.append(HALL)
	for index: int in open.size():
		if open[index]:
			floors.append(doorway(index).grow_individual(0, 3 * PLAYER_RADIUS, 0, 3 * PLAYER_RADIUS))
	return floors.any(func(each: Rect2) -> bool: return each.grow(-PLAYER_RADIUS).has_point(point))
