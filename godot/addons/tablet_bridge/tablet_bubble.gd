class_name TabletBubble
extends RefCounted
## One message on the tablet. Its texts are plain: never show them as BBCode.

var id := ""
## The thread that it is in.
var contact := ""
## In a group, the member who wrote it.
var speaker := ""
## [code]player[/code], [code]ai[/code] or [code]notice[/code].
var role := ""
var text := ""
## [code]streaming[/code], [code]done[/code], [code]cancelled[/code] or [code]error[/code].
var status := ""
## A sentence for the player on a reply that was stopped or that failed.
var remark := ""
## Whether a model wrote any of it.
var generated := false
## What to draw, in order: prose, commands, attachments and forms.
var parts: Array[Dictionary] = []
## The bubble as the bridge last sent it whole, with its rarer fields.
var fields: Dictionary


func _init(given: Dictionary = {}) -> void:
	replace(given)


func replace(given: Dictionary) -> void:
	fields = given
	for key: String in ["id", "contact", "speaker", "role", "text", "status", "remark"]:
		set(key, given.get(key, ""))
	generated = given.get("generated", false)
	parts.assign(given.get("parts", [{"type": "text", "text": text}]))


func append(words: String) -> void:
	text += words
	if parts.is_empty() or parts[-1].type != "text":
		parts.append({"type": "text", "text": ""})
	parts[-1].text += words


## Whether it holds a command that waits for [method TabletClient.confirm].
func is_asking() -> bool:
	return parts.any(func(part: Dictionary) -> bool: return part.get("status") == "confirm")


## Returns the parts that one [code]form.submit[/code] answers.
func open_forms() -> Array[Dictionary]:
	return parts.filter(func(part: Dictionary) -> bool: return part.type == "form" and part.status == "open")
