extends RefCounted
## Merges the game's facts into a few frames a second, so that a game may set them in every frame of its own.

const Wire := preload("wire.gd")
const Result := preload("../tablet_result.gd")

const USUAL_MS := 250
const UNWATCHED_MS := 2000

var _unsent: Dictionary[Array, Dictionary] = {}
## The facts for which, as the bridge has said, no message waits.
var _unwatched: Dictionary[String, bool] = {}
var _sent_at := 0


func merge(fact: String, value: Variant, hidden: bool, contact: String) -> void:
	var scope := [contact, hidden]
	if _unsent.has([contact, not hidden]):
		_unsent[[contact, not hidden]]["values"].erase(fact)
	if not _unsent.has(scope):
		_unsent[scope] = {"type": "state.set", "values": {}, "hidden": hidden, "contact": contact if contact else null}
	var frame := _unsent[scope]
	if frame["values"].has(fact):
		frame.changing = true
	frame["values"][fact] = Wire.plain(value)


func unsent() -> Array:
	return _unsent.values()


func is_due(in_turn: bool) -> bool:
	var waited := Time.get_ticks_msec() - _sent_at
	if _unsent.is_empty() or waited < USUAL_MS:
		return false
	return in_turn or waited >= UNWATCHED_MS or not unsent().all(_is_unwatched)


func take() -> Array:
	var frames := unsent()
	if frames:
		_sent_at = Time.get_ticks_msec()
	_unsent = {}
	return frames


func note_answer(result: Result, frame: Dictionary) -> void:
	for fact: String in frame["values"]:
		_unwatched[fact] = result.frame.get("unwatched", false)


func _is_unwatched(frame: Dictionary) -> bool:
	return frame["values"].keys().all(func(fact: String) -> bool: return _unwatched.get(fact, false))
