extends Node
## The client's side of the protocol: the link, what is sent again, which calls run, and what the tablet holds.
## Use [TabletClient], which adds a method for each request.

## A bubble has come. After a load, all the old ones are removed and the new ones added.
signal bubble_added(bubble: Bubble)
## A bubble has more words, or has changed in another way.
signal bubble_changed(bubble: Bubble)
signal bubble_removed(bubble: Bubble)
## [param turn] has the [code]contact[/code] and the [code]request[/code].
signal turn_started(turn: Dictionary)
## [param turn] also has the [code]status[/code], such as [code]done[/code], [code]cancelled[/code] or
## [code]error[/code].
signal turn_ended(turn: Dictionary)
signal state_changed(state: State)
## Anything that a tablet shows may have changed.
signal changed
## Each frame from the bridge, after it has been applied.
signal frame_received(frame: Dictionary)

enum State {
	CONNECTING,  ## Requests wait, and it tries for as long as it takes.
	ONLINE,
	REFUSED,  ## It has given up, for the reason in [member refusal]. [method reconnect] tries again.
}

const Bubble := preload("../tablet_bubble.gd")
const Result := preload("../tablet_result.gd")
const Command := preload("command.gd")
const Facts := preload("facts.gd")
const Link := preload("link.gd")
const Outbox := preload("outbox.gd")
const Sidecar := preload("sidecar.gd")
const Wire := preload("wire.gd")
const WORDS := preload("../words.json")

const DEFAULT_CONTACT := "default"
const REFUSED_CLOSE := 1008
const REPLACED_CLOSE := 4001
const REMEMBERED_CALLS := 4096

## The address of a bridge, such as [code]ws://127.0.0.1:8765/ws[/code]. Left empty, it launches the sidecar.
@export var url := "":
	set(value):
		url = value
		reconnect()
## The playthrough. Use one for a whole profile, and not one for each save file.
@export var slot := "main":
	set(value):
		if value != slot:
			slot = value
			_leave_slot()
## The player's language, such as [code]zh_CN[/code]. Left empty, it follows the [TranslationServer].
@export var locale := "":
	set(value):
		locale = value
		_follow_language()
## What the editor launches while no sidecar has been built. Give its whole path if it is in a virtual environment.
@export var bridge_program := "tablet-bridge"

## The bridge's token, or a hosted player's.
var token := ""
## Gives the token for each connection, in place of [member token]. It may [code]await[/code].
var token_provider: Callable
## For a [code]wss://[/code] address whose certificate is your own.
var tls_options: TLSOptions
## While true, the bridge holds this game's calls and freezes their timeouts.
var paused := false:
	set(value):
		paused = value
		if state == State.ONLINE:
			_queue({"type": "pause", "paused": value})

var state := State.CONNECTING
## Why the bridge last refused the connection, or null.
var refusal: Result
## What the tablet shows, for all contacts, oldest first.
var bubbles: Array[Bubble] = []
## Each has an [code]id[/code], a [code]name[/code] and [code]visible[/code], and a group has [code]members[/code].
var contacts: Array[Dictionary] = []
## By contact, the bubbles that have come since [method TabletClient.mark_read].
var unread := {}
## By request, the turns whose [code]status[/code] is [code]running[/code] or [code]waiting[/code].
var turns: Dictionary[String, Dictionary] = {}
## The last [code]welcome[/code] frame.
var welcome := {}
## The last [code]model.status[/code] frame while a local model is busy, and otherwise empty.
var model_status := {}

var _link := Link.new()
var _outbox := Outbox.new()
var _facts := Facts.new()
var _commands: Dictionary[String, Command] = {}
var _commands_changed := false
## By call, its result, which is empty while it runs.
var _calls: Dictionary[String, Dictionary] = {}
var _client_id := Wire.new_id()
var _resume := {}
var _checkpoint := ""
var _snapshot_play: Variant
## The load that has no answer yet, if any.
var _loading := {}
var _address := ""
var _hello_token := ""
var _hello_locale := ""
var _awaits_token := false


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS  # A tablet may pause the game.
	_link.opened.connect(_say_hello)
	_link.received.connect(_receive)
	_link.closed.connect(_on_closed)


func _process(_delta: float) -> void:
	if not url:
		Sidecar.poll(bridge_program)
		if Sidecar.fault and state != State.REFUSED:
			_refuse({"code": "no_sidecar", "detail": Sidecar.fault})
		elif Sidecar.url != _address and state == State.CONNECTING and not _awaits_token:
			reconnect()
	_address = url if url else Sidecar.url
	if state == State.CONNECTING and _address and _link.is_due() and not _awaits_token:
		_dial()
	_link.poll()
	if state == State.ONLINE:
		_send_commands()
		if _facts.is_due(not turns.is_empty()):
			_send_facts()
		_outbox.flush(_link)


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSLATION_CHANGED:
		_follow_language()
	elif what == NOTIFICATION_EXIT_TREE and state == State.ONLINE:
		_send_facts()
		_outbox.flush(_link)
		reconnect()
	elif what == NOTIFICATION_PREDELETE:
		var tree := Engine.get_main_loop() as SceneTree
		if tree and tree.root and tree.root.is_inside_tree():  # Unless the game is ending, somebody may be waiting.
			_give_up({"code": "abandoned"})


## Connects again at once. Requests that have no answer are sent again.
func reconnect() -> void:
	_link.close()
	_link.reset_delay()
	_outbox.link_lost()
	_become(State.CONNECTING)


## Returns one of the tablet's messages in the player's language, such as [code]words("send")[/code].
func words(key: String, values := {}) -> String:
	var built_in: Dictionary = WORDS.data.get(_language().replace("-", "_").get_slice("_", 0).to_lower(), {})
	for catalogue: Dictionary in [welcome.get("words", {}), built_in, WORDS.data.en]:
		if catalogue.get("tablet." + key) is String:
			return catalogue["tablet." + key].format(values)
	return ""


func _language() -> String:
	return locale if locale else TranslationServer.get_locale()


func _play() -> Variant:
	return _loading.get("id", _snapshot_play)


## Queues a request behind the commands and facts that it may depend on.
func _queue(fields: Dictionary) -> Outbox.Request:
	if state == State.ONLINE:
		_send_commands()
	_send_facts()
	return _add(fields)


func _add(fields: Dictionary) -> Outbox.Request:
	if fields.get("type") == "say":
		fields = fields.merged({"contact": DEFAULT_CONTACT})
	var request := _outbox.add(fields.merged({"play": _play()}, true))
	request.answered.connect(_on_answered.bind(request.frame))
	if state == State.REFUSED:
		_outbox.answer.call_deferred({"id": request.frame.id, "retry": false}.merged(refusal.frame))
	changed.emit()
	return request


func _send_facts() -> void:
	for frame: Dictionary in _facts.take():
		_add(frame).answered.connect(_facts.note_answer.bind(frame))


func _specs() -> Array:
	_commands_changed = false
	return _commands.values().map(func(command: Command) -> Dictionary: return command.spec)


func _send_commands() -> void:
	for command_name: String in _commands.keys():
		if not _commands[command_name].method.is_valid():  # Its node has been freed.
			_commands.erase(command_name)
			_commands_changed = true
	if _commands_changed:
		_add({"type": "commands.set", "commands": _specs()})


func _on_answered(result: Result, request: Dictionary) -> void:
	if request.id == _loading.get("id"):
		_loading = {}
	if result.ok and request.type == "say" and request.play in [null, _play()]:
		var turn: String = result.frame.get("turn", "")
		if not (turns.has(request.id) or _find(turn + ".r")):
			var waiting := {"turn": turn, "request": request.id, "status": "waiting"}
			turns[request.id] = waiting.merged({"contact": request.contact, "text": request.text})
	if not result.ok and result.code not in ["abandoned", "cancelled"]:
		push_warning("Tablet Bridge refused a %s: %s" % [request.type, result])
	if request.type == "command.result" and result.code == "frame_too_large" and request.has("value"):
		_add({"type": "command.result", "call": request.call, "ok": request.ok})  # The command did run.
	_explain(result)
	changed.emit()


## The bridge's message is the player's only beside a detail, or when it is a hook's own words.
func _explain(result: Result) -> void:
	if not (result.ok or result.frame.has("detail") and result.message or result.code == "vetoed"):
		var sentence := words("error." + result.code)
		result.message = sentence if sentence else words("failed")


func _dial() -> void:
	_hello_token = token if url else Sidecar.token
	if url and token_provider.is_valid():
		_awaits_token = true
		var given: Variant = await token_provider.call()
		_awaits_token = false
		if not (given is String and given):
			_link.back_off()
			return
		_hello_token = given
	if _address.begins_with("ws://") or _address.begins_with("wss://"):
		_link.dial(_address, tls_options)
	else:
		_refuse({"code": "bad_url", "detail": "%s is not an address like ws://127.0.0.1:8765/ws." % _address})


func _say_hello() -> void:
	_hello_locale = _language()
	var hello := {"type": "hello", "protocol": 1, "slot": slot, "client": _client_id, "locale": _hello_locale}
	hello.merge({"commands": _specs(), "paused": paused, "max_frame_bytes": Link.MAX_FRAME_BYTES})
	hello.merge({"token": _hello_token if _hello_token else null, "resume": _resume if _resume else null})
	_link.send(Wire.encode(hello).to_utf8_buffer())


func _on_closed(code: int, reason: String) -> void:
	_outbox.link_lost()
	if code == REPLACED_CLOSE:
		_refuse({"code": "replaced"})
		return
	# Godot drops a frame that arrives together with the close, so after a long hitch only its code is known.
	if code == REFUSED_CLOSE and (refusal == null or refusal.code != reason):
		_note_refusal({"code": reason, "retry": true})
	if state != State.REFUSED:
		_become(State.CONNECTING)


func _note_refusal(error: Dictionary) -> void:
	var is_news: bool = refusal == null or refusal.code != error.code
	refusal = Result.new(error)
	if is_news:
		push_error("Tablet Bridge cannot connect: %s" % refusal)
	_explain(refusal)
	changed.emit()


func _refuse(error: Dictionary) -> void:
	_link.close()
	_note_refusal(error)
	_become(State.REFUSED)
	_give_up(error)


## Ends all that the game may be waiting for.
func _give_up(error: Dictionary) -> void:
	var open := turns.values()
	turns = {}
	_resume = {}
	_outbox.fail(error, func(request: Outbox.Request) -> bool: return request.frame.type != "command.result")
	for turn: Dictionary in open:
		turn_ended.emit(turn.merged({"status": "error"}, true))
	changed.emit()


func _become(next: State) -> void:
	if next != state:
		state = next
		state_changed.emit(state)
		changed.emit()


func _follow_language() -> void:
	if _hello_locale and _hello_locale != _language():
		_resume = {}
		welcome.erase("words")
		reconnect()


func _leave_slot() -> void:
	if _snapshot_play == null:
		reconnect()
		return
	_client_id = Wire.new_id()
	_resume = {}
	_checkpoint = ""
	_snapshot_play = null
	_facts.take()
	unread = {}
	reconnect()
	_outbox.fail({"code": "abandoned"}, func(_request: Outbox.Request) -> bool: return true)
	_show({"bubbles": [], "turns": []})


func _receive(frame: Dictionary) -> void:
	if frame.has("seq"):
		if frame.type == "snapshot":
			_resume.epoch = frame.epoch
		_resume.seq = frame.seq
		if frame.has("checkpoint"):
			_checkpoint = frame.checkpoint
			unread = frame.get("unread", {})
	if frame.has("contacts"):
		contacts.assign(frame.contacts)
	match frame.get("type"):
		"welcome":
			welcome = frame
			model_status = {}
			_outbox.max_frame_bytes = frame.get("max_frame_bytes", Link.MAX_FRAME_BYTES)
		"error" when state != State.ONLINE:
			if frame.retry:
				_note_refusal(frame)
			else:
				_refuse(frame)
		"ok", "error":
			_outbox.answer(frame)
		"snapshot":
			_snapshot_play = frame.get("play")
			_show(frame)
		"model.status":
			model_status = {} if frame.state == "idle" else frame
		"command.call":
			_run(frame)
		_:
			_apply(frame)
	if state == State.CONNECTING and (frame.get("type") == "snapshot" or frame.get("resumed", false)):
		refusal = null
		_link.reset_delay()
		_add({"type": "pause", "paused": paused})  # It may have changed since the hello.
		_become(State.ONLINE)
	frame_received.emit(frame)
	changed.emit()


func _apply(frame: Dictionary) -> void:
	var bubble := _find(frame.bubble.id if frame.has("bubble") else frame.get("bubble_id", ""))
	match frame.get("type"):
		"turn.start":
			turns[frame.request] = frame.merged({"status": "running"})
			turn_started.emit(frame)
		"turn.end":
			turns.erase(frame.request)
			turn_ended.emit(frame)
		"bubble.add":
			bubbles.append(Bubble.new(frame.bubble))
			bubble_added.emit(bubbles[-1])
		"bubble.update" when bubble:
			bubble.replace(frame.bubble)
			bubble_changed.emit(bubble)
		"bubble.delta" when bubble:
			bubble.append(frame.text)
			bubble_changed.emit(bubble)
		"bubble.remove":
			for gone: Bubble in frame.bubble_ids.map(_find):
				if gone:
					bubbles.erase(gone)
					bubble_removed.emit(gone)


func _show(snapshot: Dictionary) -> void:
	var old_bubbles := bubbles.duplicate()
	var old_turns := turns
	bubbles.assign(snapshot.bubbles.map(func(fields: Dictionary) -> Bubble: return Bubble.new(fields)))
	turns = {}
	for turn: Dictionary in snapshot.turns:
		turns[turn.request] = turn
	for bubble: Bubble in old_bubbles:
		bubble_removed.emit(bubble)
	for bubble: Bubble in bubbles.duplicate():
		bubble_added.emit(bubble)
	# A turn that ended while the link was down has no frame of its own, and the game may be waiting for it.
	for request: String in old_turns:
		if not turns.has(request):
			var reply := _find(old_turns[request].get("turn", "") + ".r")
			var status: String = reply.fields.get("ending", "cancelled") if reply else "cancelled"
			turn_ended.emit(old_turns[request].merged({"status": status}, true))


func _find(id: String) -> Bubble:
	var index := bubbles.rfind_custom(func(bubble: Bubble) -> bool: return bubble.id == id) if id else -1
	return bubbles[index] if index >= 0 else null


func _run(call_frame: Dictionary) -> void:
	var id: String = call_frame.call
	if not _calls.has(id):
		_calls[id] = {}
		if _calls.size() > REMEMBERED_CALLS:
			_calls.erase(_calls.keys()[0])
		var command: Command = _commands.get(call_frame.name)
		var outcome := {"ok": false, "error": "%s is not available here." % call_frame.name}
		if call_frame.get("play") != _play():
			outcome.error = "The game was loading."
		elif command and command.method.is_valid():
			outcome = await command.run(call_frame.args)
		_calls[id] = outcome.merged({"type": "command.result", "call": id})
	if _calls[id]:
		_queue(_calls[id])
