class_name TabletResult
extends RefCounted
## The answer to a request of a [TabletClient], and what a command returns in order to fail.

## Whether it succeeded.
var ok := true
## Why not: one of the bridge's error codes, such as [code]unknown_checkpoint[/code].
var code := ""
## The reason in words.
var message := ""
## What was asked for, such as the answer of [method TabletClient.generate].
var value: Variant
## The whole [code]ok[/code] or [code]error[/code] frame.
var frame: Dictionary


func _init(answer: Dictionary = {}) -> void:
	frame = answer
	ok = not answer.has("code")
	code = answer.get("code", "")
	message = answer.get("message", "")
	value = answer.get("value")


func _to_string() -> String:
	return "ok" if ok else "%s: %s" % [code, frame.get("detail", message)]
