extends Node2D
## Draws the station from above.

const World := preload("world.gd")

const HULL := Color("27344b")
const WALL := Color("151d2c")
const FLOORS: Array[Color] = [Color("2f5a6b"), Color("6b5640"), Color("474f66")]
const HALL_FLOOR := Color("33415a")
const STEEL := Color("9fb0c8")
const CYAN := Color("5fd4e8")
const AMBER := Color("ffc46b")
const GREEN := Color("7fe0a8")
const RED := Color("ff7a6e")
const TILE := 46.0

var world: World
var facing := Vector2.UP
var holds_tablet := false

## How far each door is open and each room is lit, which follow the world at their own pace.
var _doors: Array[float] = [0.0, 0.0, 0.0]
var _lights: Array[float] = [0.0, 1.0, 0.0]
var _cargo := 1.0
var _time := 0.0


func _process(delta: float) -> void:
	_time += delta
	for index: int in _doors.size():
		_doors[index] = move_toward(_doors[index], float(world.open[index]), 2 * delta)
		_lights[index] = move_toward(_lights[index], float(world.lit[index]), 3 * delta)
	_cargo = 1.0 if world.has_cargo else move_toward(_cargo, 0, delta / 2)
	queue_redraw()


func _draw() -> void:
	_draw_space()
	_draw_hull()
	_draw_floor(World.HALL, HALL_FLOOR)
	draw_dashed_line(Vector2(-350, 160), Vector2(350, 160), Color(AMBER, 0.35), 4, 22)
	var furnish: Array[Callable] = [_draw_lab, _draw_galley, _draw_dock]
	for index: int in World.ROOMS.size():
		var room := World.ROOMS[index]
		_draw_floor(room, FLOORS[index])
		furnish[index].call(room.position)
		for ring: int in 5:
			draw_circle(room.get_center(), 30 + 20 * ring, Color(1, 0.96, 0.85, 0.03 * _lights[index]), true, -1, true)
		draw_rect(room, Color(0.01, 0.02, 0.06, 0.72 * (1 - _lights[index])))
		_draw_door(index)
	_draw_player()


func _draw_space() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 7
	for star: int in 260:
		var at := Vector2(random.randf_range(-900, 1300), random.randf_range(-1100, 1100))
		draw_circle(at, random.randf_range(0.6, 1.8), Color(1, 1, 1, 0.5 + 0.3 * sin(_time + star)), true, -1, true)
	var planet := Vector2(-300, 960)
	for ring: int in 8:
		draw_circle(planet, 700 - 5 * ring, Color(0.25, 0.55, 0.95, 0.05), true, -1, true)
	for band: int in 6:
		draw_circle(planet, 660 - 14 * band, Color("2d6fae").darkened(0.13 * band), true, -1, true)


func _draw_hull() -> void:
	for side: float in [-1.0, 1.0]:
		draw_rect(Rect2(side * 200 - 5, 220, 10, 40), STEEL.darkened(0.4))
		_box(Rect2(side * 200 - 124, 250, 248, 52), STEEL.darkened(0.5), 4)
		for cell: int in 8:
			_box(Rect2(side * 200 - 119 + 30 * cell, 255, 28, 42), Color("1f3f86").lightened(0.05 * (cell % 2)), 2)
	var inside := World.HALL.merge(World.ROOMS[0])
	_box(inside.grow(28), HULL.lightened(0.15), 36)
	_box(inside.grow(24), HULL, 32)
	_box(inside.grow(10), WALL, 16)
	for light: int in 9:
		_box(Rect2(-338 + 80 * light, 213, 36, 5), Color(CYAN, 0.55 + 0.3 * sin(2 * _time + light)), 2)


func _draw_floor(area: Rect2, color: Color) -> void:
	_box(area, color, 6)
	for x: float in range(TILE, area.size.x - 8, TILE):
		draw_line(area.position + Vector2(x, 0), area.position + Vector2(x, area.size.y), Color(0, 0, 0, 0.14))
	for y: float in range(TILE, area.size.y - 8, TILE):
		draw_line(area.position + Vector2(0, y), area.position + Vector2(area.size.x, y), Color(0, 0, 0, 0.14))


func _draw_door(index: int) -> void:
	var way := World.doorway(index)
	draw_rect(way, HALL_FLOOR.darkened(0.15))
	var leaf := Vector2(lerpf(way.size.x / 2, 4, smoothstep(0, 1, _doors[index])), 14)
	draw_rect(Rect2(way.position + Vector2(0, 5), leaf), STEEL)
	draw_rect(Rect2(way.position + Vector2(way.size.x - leaf.x, 5), leaf), STEEL.darkened(0.15))
	var lamp := RED.lerp(GREEN, _doors[index])
	for x: float in [way.position.x - 10, way.end.x + 10]:
		draw_circle(Vector2(x, way.get_center().y), 10, Color(lamp, 0.25), true, -1, true)
		draw_circle(Vector2(x, way.get_center().y), 4.5, lamp, true, -1, true)
	var caption := "%d  %s" % [index + 1, tr(World.ROOM_NAMES[index]).to_upper()]
	var at := Vector2(way.get_center().x - 100, way.end.y + 28)
	draw_string(ThemeDB.fallback_font, at, caption, HORIZONTAL_ALIGNMENT_CENTER, 200, 16, STEEL)


func _draw_lab(at: Vector2) -> void:
	_box(Rect2(at + Vector2(12, 10), Vector2(206, 44)), Color("c6d3e2"), 6)
	for flask: int in 4:
		var color: Color = [GREEN, CYAN, RED, AMBER][flask]
		draw_circle(at + Vector2(36 + 26 * flask, 32), 9, color.darkened(0.25), true, -1, true)
	_box(Rect2(at + Vector2(146, 18), Vector2(60, 28)), WALL, 3)
	var trace := range(14).map(func(x: int) -> Vector2: return at + Vector2(150 + 4 * x, 32 + 8 * sin(x + 4 * _time)))
	draw_polyline(PackedVector2Array(trace), GREEN, 1.5, true)
	for tank: int in 2:
		var center := at + Vector2(34, 104 + 62 * tank)
		draw_circle(center, 24, STEEL, true, -1, true)
		draw_circle(center, 20, Color("1c4a3c"), true, -1, true)
		for leaf: int in 5:
			draw_circle(
				center + Vector2(9, 0).rotated(TAU * leaf / 5 + tank), 7, GREEN.darkened(0.07 * leaf), true, -1, true
			)


func _draw_galley(at: Vector2) -> void:
	_box(Rect2(at + Vector2(12, 10), Vector2(206, 40)), Color("d9cdb8"), 6)
	for hob: int in 2:
		draw_circle(at + Vector2(42 + 34 * hob, 30), 12, WALL, true, -1, true)
		draw_arc(at + Vector2(42 + 34 * hob, 30), 7, 0, TAU, 20, RED if hob else STEEL, 2, true)
	_box(Rect2(at + Vector2(150, 18), Vector2(50, 24)), STEEL, 8)
	var table := at + Vector2(168, 124)
	for stool: int in 3:
		draw_circle(table + Vector2(0, 46).rotated(PI / 2 * stool), 11, RED.darkened(0.3), true, -1, true)
	draw_circle(table, 31, Color("e9dcc3"), true, -1, true)
	draw_circle(table + Vector2(-8, 5), 7, AMBER.darkened(0.2), true, -1, true)


func _draw_dock(at: Vector2) -> void:
	_box(Rect2(at + Vector2(45, 4), Vector2(140, 20)), WALL, 3)
	for stripe: int in 7:
		draw_line(at + Vector2(52 + 18 * stripe, 21), at + Vector2(64 + 18 * stripe, 7), AMBER, 5, true)
	draw_arc(at + Vector2(115, 112), 66, 0, TAU, 48, Color(AMBER, 0.45), 3, true)
	for corner: Vector2 in [Vector2(72, 66), Vector2(118, 72), Vector2(92, 112)]:
		var crate := Rect2(at + corner - Vector2(0, 260 * (1 - _cargo)), Vector2(40, 40))
		_box(crate, Color(Color("b9793a"), _cargo), 4)
		draw_rect(crate.grow(-6), Color(0, 0, 0, 0.3 * _cargo), false, 2)


func _draw_player() -> void:
	draw_circle(world.player + Vector2(3, 5), 19, Color(0, 0, 0, 0.3), true, -1, true)
	draw_set_transform(world.player, facing.angle())
	_box(Rect2(-19, -11, 12, 22), Color("e07b39"), 4)
	_box(Rect2(-10, -19, 19, 38), Color("d5dde9"), 9)
	if holds_tablet:
		_box(Rect2(14, -11, 13, 22), CYAN, 3)
	draw_circle(Vector2.ZERO, 12, Color.WHITE, true, -1, true)
	draw_arc(Vector2.ZERO, 8, -1.1, 1.1, 12, Color("173a57"), 6, true)
	draw_set_transform(Vector2.ZERO)


func _box(area: Rect2, color: Color, radius: int) -> void:
	var style := StyleBoxFlat.new()
	style.bg_color = color
	style.set_corner_radius_all(radius)
	draw_style_box(style, area)
