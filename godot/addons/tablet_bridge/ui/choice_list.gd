extends MarginContainer
## A story's open choices, as buttons.

const Client := preload("../tablet_client.gd")
const Widgets := preload("widgets.gd")

const INDENT := 40


## [param pressed] is called with the bubble's id and the index.
func _init(offer: Client.Bubble, pressed: Callable) -> void:
	var column := VBoxContainer.new()
	var texts := offer.open_choices()
	for index: int in texts.size():
		var button := Widgets.button(texts[index], pressed.bind(offer.id, index), &"TabletChoice")
		button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		column.add_child(button)
	add_theme_constant_override(&"margin_left", INDENT)
	Widgets.holding(self, [Widgets.holding(column, [])])


func focus() -> void:
	get_child(0).get_child(0).grab_focus()
