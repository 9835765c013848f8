extends VBoxContainer
## The open forms of one bubble, which are answered together.

const Client := preload("../tablet_client.gd")
const Widgets := preload("widgets.gd")

var _client: Client
var _bubble_id: String
var _typed: Dictionary
var _fields: Array[Dictionary] = []
var _inputs: Dictionary[String, Control] = {}
var _problem := Widgets.label("", &"TabletProblem")


## [param typed] keeps the answers, by key, while the form is off the screen.
func _init(client: Client, bubble_id: String, forms: Array, typed: Dictionary) -> void:
	_typed = typed
	_client = client
	_bubble_id = bubble_id
	for form: Dictionary in forms:
		form.fields.map(_add_field)
	_problem.hide()
	add_child(_problem)
	var submit := Widgets.request_button(client.words("submit"), _submit, &"TabletPrimary")
	var discard := Widgets.request_button(client.words("discard"), _send.bind({"type": "form.discard"}))
	add_child(Widgets.holding(HFlowContainer.new(), [submit, discard]))


func _exit_tree() -> void:
	for key: String in _inputs:
		_typed[key] = _inputs[key].text


func _add_field(field: Dictionary) -> void:
	add_child(Widgets.label(_title(field), &"TabletTitle" if field.kind == "group" else &"TabletDetail"))
	if field.kind == "group":
		field.get("fields", []).map(_add_field)
		return
	var suggested := str(_typed.get(field.key, field.get("value", "")))
	if field.get("options"):
		var picker := OptionButton.new()
		picker.fit_to_longest_item = false
		picker.clip_text = true
		for option: String in field.options:
			picker.add_item(option)
		picker.select(maxi(field.options.find(suggested), 0))
		_inputs[field.key] = picker
	else:
		var line := LineEdit.new()
		line.text = suggested
		if field.kind == "number":
			line.virtual_keyboard_type = LineEdit.KEYBOARD_TYPE_NUMBER_DECIMAL
		_inputs[field.key] = line
	_fields.append(field)
	add_child(_inputs[field.key])


func _submit() -> void:
	var values := {}
	for field: Dictionary in _fields:
		var text: String = _inputs[field.key].text.strip_edges()
		if text and field.kind == "number":
			text = _narrowed(text)
			var fault := _fault_in_number(text, field)
			if fault:
				_tell(_client.words(fault, field.merged({"label": _title(field)}, true)))
				return
			values[field.key] = text.to_int() if text.is_valid_int() else text.to_float()
		elif text:
			values[field.key] = text
	if values.is_empty():
		_tell(_client.words("error.blank_form"))
	else:
		await _send({"type": "form.submit", "values": values})


func _send(request: Dictionary) -> void:
	var result := await _client.request(request.merged({"bubble": _bubble_id}))
	var refused := _fields.filter(func(field: Dictionary) -> bool: return field.key == result.frame.get("field"))
	_tell(_client.words("badAnswer", {"label": _title(refused[0])}) if refused else result.message)


func _tell(problem: String) -> void:
	_problem.text = problem
	_problem.visible = problem != ""


static func _title(field: Dictionary) -> String:
	return field.label if field.get("label") else field.get("key", "")


## Returns the key of a message, or an empty string.
static func _fault_in_number(text: String, field: Dictionary) -> String:
	if not (text.is_valid_int() if field.get("integer") else text.is_valid_float()):
		return "number.whole" if field.get("integer") else "number.any"
	if text.to_float() < field.get("min", -INF):
		return "number.atLeast"
	return "number.atMost" if text.to_float() > field.get("max", INF) else ""


## A Chinese input method types full-width digits and points.
static func _narrowed(text: String) -> String:
	const WIDE := "０１２３４５６７８９．。－"
	const NARROW := "0123456789..-"
	for index: int in WIDE.length():
		text = text.replace(WIDE[index], NARROW[index])
	return text
