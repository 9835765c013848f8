class_name TabletClient
extends "core/session.gd"
## A game's connection to Tablet Bridge.
##
## It connects when it enters the tree, and reconnects by itself. What is sent meanwhile waits. Every request can be
## awaited for its [TabletResult], and none has to be.
## [codeblock]
## func _ready() -> void:
##     tablet.add_command("OpenDoor", "Open a door.", open_door)
##     tablet.say("open door 1")
##     await tablet.turn_ended
##     print(tablet.bubbles[-1].text)
##
## func open_door(id: int) -> void:
##     doors[id].open()
## [/codeblock]

## These are true in the world before the bridge has them, so they travel in a save.
const CARRIED: Array[String] = ["event", "post", "state.set", "contact.set", "schedule.cancel"]
const SAVE_VERSION := 1


## What a command returns in order to fail. The character is told the reason, and the player is not.
static func failure(reason: String) -> Result:
	return Result.new({"code": "failed", "message": reason})


## Lets the characters call a method, until it is removed or its node is freed. The method may [code]await[/code], and
## the character is told what it returns.
## [br]Its arguments may be [bool], [int], [float], [String], an enum, [Vector2], [Vector3], [Dictionary] and [Array],
## and one with a default is optional.
## [br][param rules] are those of the bridge, such as [code]{"confirm": true, "when": {"power": true}}[/code].
## Among them, [code]arguments[/code] gives an argument a description or more JSON Schema.
func add_command(command_name: String, description: String, method: Callable, rules := {}) -> bool:
	var command := Command.new(command_name, description, method, rules)
	if command.fault:
		push_error("The command %s was not added: %s." % [command_name, command.fault])
		return false
	_commands[command_name] = command
	_commands_changed = true
	return true


func remove_command(command_name: String) -> void:
	_commands_changed = _commands.erase(command_name) or _commands_changed


## Sends any request of the protocol, such as [code]{"type": "tables.get"}[/code].
func request(frame: Dictionary) -> Result:
	return await _queue(frame).answered


## The player speaks. The result comes once the words are saved, and [signal turn_ended] once the reply is over.
## [param more] has other fields of the request, such as [code]attachment[/code].
func say(text: String, contact := DEFAULT_CONTACT, more := {}) -> Result:
	return await request(more.merged({"type": "say", "text": text, "contact": contact}))


## Says something, and returns the reply once it is over. Returns null if there is none.
func ask(text: String, contact := DEFAULT_CONTACT) -> Bubble:
	var said := await say(text, contact)
	while said.ok and turns.has(said.frame.id):
		await changed
	return _find(said.frame.turn + ".r") if said.ok else null


## Tells a character what has happened.
## [param more] may have [code]reply[/code], [code]when[/code] and [code]once[/code].
func event(text: String, contact := DEFAULT_CONTACT, more := {}) -> Result:
	return await request(more.merged({"type": "event", "text": text, "contact": contact}))


## Shows a written line. [param more] may have [code]role[/code], [code]when[/code] and [code]attachment[/code].
func post(text: String, contact := DEFAULT_CONTACT, more := {}) -> Result:
	return await request(more.merged({"type": "post", "text": text, "contact": contact}))


## Tells the characters, or one [param contact], about the world. Call it in every frame if you like. Null removes a
## fact. A [param hidden] one serves only rules and conditions.
func set_fact(fact: String, value: Variant, hidden := false, contact := "") -> void:
	_facts.merge(fact, value, hidden, contact)


## Adds or changes a character, as in [code]set_contact("ada", {"visible": true})[/code].
func set_contact(contact: String, fields: Dictionary) -> Result:
	return await request(fields.merged({"type": "contact.set", "contact": contact}))


## Asks for one answer outside the chat, which is the result's [member TabletResult.value]. [param more] may have
## [code]choices[/code], a JSON [code]schema[/code], and the [code]contact[/code] who answers.
func generate(prompt: String, more := {}) -> Result:
	return await request(more.merged({"type": "generate", "prompt": prompt}))


## Stops a contact's reply, or every reply.
func stop(contact := "") -> Result:
	return await request({"type": "cancel", "contact": contact if contact else null})


## Has a message of the player's answered again, or with [param new_text] edits it.
func retry(bubble_id: String, new_text := "") -> Result:
	return await request({"type": "retry", "bubble": bubble_id, "text": new_text if new_text else null})


## Gives the player's answer for a command part whose status is [code]confirm[/code].
func confirm(call_id: String, allow: bool) -> Result:
	return await request({"type": "confirm", "call": call_id, "allow": allow})


## Takes one of a bubble's [method TabletBubble.open_choices], counted from 0. Its text becomes the player's bubble.
func choose(bubble_id: String, index: int) -> Result:
	return await request({"type": "choose", "bubble": bubble_id, "index": index})


## Returns the bubble whose choices are open, in one thread or in any, or null.
func offer(contact := "") -> Bubble:
	for bubble: Bubble in bubbles_of(contact) if contact else bubbles:
		if bubble.open_choices():
			return bubble
	return null


## Whether the story takes no typed message in a thread.
func is_locked(contact: String) -> bool:
	return _listing(contact).get("locked", false)


## Returns the id of whoever is typing a written line in a thread, or an empty string.
func typist_in(contact: String) -> String:
	return _listing(contact).get("typing", "")


## Says that the player has seen a thread.
func mark_read(contact: String) -> void:
	if unread.erase(contact):
		var shown := bubbles_of(contact)
		_queue({"type": "thread.read", "contact": contact, "bubble": shown[-1].id if shown else null})


func bubbles_of(contact: String) -> Array[Bubble]:
	return bubbles.filter(func(bubble: Bubble) -> bool: return bubble.contact == contact)


## Returns the name that the player sees.
func name_of(contact: String) -> String:
	var given: String = _listing(contact).get("name", contact)
	return words("assistant") if given == DEFAULT_CONTACT else given


## Returns the player's words to a contact that are not a bubble yet.
func waiting_texts(contact: String) -> Array[String]:
	var texts: Array[String] = []
	var unanswered := _unanswered().filter(
		func(frame: Dictionary) -> bool: return frame.type == "say" and not turns.has(frame.id)
	)
	for each: Dictionary in turns.values() + unanswered:
		if each.contact == contact and each.has("text") and not _find(each.get("turn", "")):
			texts.append(each.text)
	return texts


## Returns a short string for the game's save file, which agrees with the world at this instant. It never waits, and
## works offline and in mid-reply. A command that is running loads with an unknown outcome, and counts as used.
func save_state() -> String:
	var checkpoint: String = _loading.get("checkpoint", "") if _loading else _checkpoint
	var unsent := []
	for frame: Dictionary in _unanswered() + _facts.unsent():
		if frame.type == "command.result" and not _loading:
			checkpoint += "+" + frame.call
		elif frame.type in CARRIED and not frame.get("transient", false):
			unsent.append(frame)
	# Until the bridge has been heard, the conversation is not known to be empty, so such a save must not empty it.
	var is_known := _play() != null
	var saved := {"tablet": SAVE_VERSION, "checkpoint": checkpoint if is_known else null, "unsent": unsent}
	return checkpoint if is_known and not unsent else Wire.encode(saved)


## Like [method save_state] at the moment of the call, with the whole conversation in the string, so that the save can
## go to another machine. The string is the result's [member TabletResult.value].
func export_state() -> Result:
	var saved := _parsed(save_state()).merged({"pages": []})
	var page := Result.new({"next": null})
	while saved.checkpoint and (saved.pages.is_empty() or page.frame.next):
		page = await request({"type": "checkpoint.export", "checkpoint": saved.checkpoint, "cursor": page.frame.next})
		if not page.ok:
			return page
		saved.pages.append(page.frame.data)
	return Result.new({"value": Wire.encode(saved)})


## Returns the conversation to a string from [method save_state] or [method export_state]. An empty one is a new game.
## Call it in the same frame in which the world is loaded, and set facts after it.
func load_state(saved: String) -> Result:
	var found := _parsed(saved.strip_edges())
	if found.is_empty():
		push_error("This is not a string from save_state, or it is damaged or from a newer version.")
		return Result.new({"code": "bad_save", "message": words("error.bad_save")})
	if found.checkpoint == null:
		return Result.new()
	_facts.take()
	var earlier := _outbox.frames()
	for page: String in found.get("pages", []):
		_add({"type": "checkpoint.import", "data": page})
	var loading := _add({"type": "checkpoint.load", "checkpoint": found.checkpoint})
	_loading = loading.frame
	for frame: Dictionary in found.get("unsent", []):
		var again := frame.duplicate()
		again.saved_as = (([frame.id] if frame.has("id") else []) + frame.get("saved_as", [])).slice(0, 64)
		again.erase("id")
		_add(again)
	_outbox.fail({"code": "abandoned"}, _is_needless.bind(earlier))
	return await loading.answered


## Starts an empty conversation. Older saves still load.
func new_game() -> Result:
	return await load_state("")


func _listing(contact: String) -> Dictionary:
	var found := contacts.filter(func(each: Dictionary) -> bool: return each.id == contact)
	return found[0] if found else {}


func _unanswered() -> Array:
	return _outbox.frames().filter(func(frame: Dictionary) -> bool: return frame.play in [null, _play()])


## A load would only take such a request back.
func _is_needless(pending: Outbox.Request, earlier: Array[Dictionary]) -> bool:
	var frame := pending.frame
	var is_of_play: bool = frame.type in CARRIED + ["say", "retry", "choose"] and not frame.get("transient", false)
	return is_of_play and not pending.ever_sent and frame in earlier


## Returns an empty dictionary if the string is damaged.
func _parsed(saved: String) -> Dictionary:
	var found := Wire.decode(saved) if saved.begins_with("{") else {"tablet": SAVE_VERSION, "checkpoint": saved}
	var unsent: Variant = found.get("unsent", [])
	var is_whole: bool = (
		typeof(found.get("checkpoint", 0)) in [TYPE_STRING, TYPE_NIL]
		and found.get("pages", []) is Array
		and unsent is Array
	)
	if not is_whole or str(found.get("tablet")) != str(SAVE_VERSION):
		return {}
	var is_carried := func(frame: Variant) -> bool: return frame is Dictionary and frame.get("type") in CARRIED
	return found if unsent.all(is_carried) else {}
