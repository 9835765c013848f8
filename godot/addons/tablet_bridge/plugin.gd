@tool
extends EditorPlugin

const SidecarExport := preload("sidecar_export.gd")

var _export := SidecarExport.new()


func _enter_tree() -> void:
	add_export_plugin(_export)


func _exit_tree() -> void:
	remove_export_plugin(_export)
