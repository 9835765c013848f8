extends RefCounted
## Makes the tablet's small controls. Text goes into a [Label] or a [Button], and so is never read as BBCode.


static func label(text: String, variation := &"", wraps := true) -> Label:
	var made := Label.new()
	made.text = text
	made.theme_type_variation = variation
	made.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	if wraps:
		made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		made.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	return made


static func button(text: String, pressed: Callable, variation := &"") -> Button:
	var made := Button.new()
	made.text = text
	made.theme_type_variation = variation
	made.mouse_filter = Control.MOUSE_FILTER_PASS  # A finger that lands on it can still scroll.
	made.pressed.connect(pressed)
	return made


## A button that is disabled until the request which it makes is answered.
static func request_button(text: String, request: Callable, variation := &"") -> Button:
	var made := button(text, func() -> void: pass, variation)
	var id := made.get_instance_id()
	var send := func() -> void:
		made.disabled = true
		await request.call()
		if is_instance_id_valid(id):
			instance_from_id(id).disabled = false
	made.pressed.connect(send)
	return made


## Adds the children that are not null.
static func holding(parent: Container, children: Array, variation := &"") -> Container:
	parent.theme_type_variation = variation
	parent.mouse_filter = Control.MOUSE_FILTER_PASS
	for child: Control in children:
		if child:
			parent.add_child(child)
	return parent


static func panel(children: Array, variation: StringName) -> Container:
	return holding(PanelContainer.new(), [holding(VBoxContainer.new(), children)], variation)


## Gives [param parent] one child for each [code][key, make][/code]. A child whose key is unchanged is kept, with its
## focus and whatever has been typed into it.
static func sync(parent: Node, items: Array) -> void:
	var old := {}
	for child: Node in parent.get_children():
		old[child.get_meta(&"key")] = child
	for index: int in items.size():
		var key: String = items[index][0]
		var child: Node = old.get(key)
		if not old.erase(key):
			child = items[index][1].call()
			child.set_meta(&"key", key)
			parent.add_child(child)
		parent.move_child(child, index)
	for child: Node in old.values():
		parent.remove_child(child)
		child.queue_free()
