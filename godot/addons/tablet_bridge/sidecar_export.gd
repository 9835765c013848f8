@tool
extends EditorExportPlugin
## Puts the sidecar, with its config, beside an exported desktop game.

const Sidecar := preload("core/sidecar.gd")


func _get_name() -> String:
	return "TabletBridge"


func _export_begin(features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	var source := ProjectSettings.globalize_path("res://" + Sidecar.FOLDER)
	var systems: Array = Sidecar.SYSTEMS.values().filter(func(system: String) -> bool: return system in features)
	if systems.is_empty() or not DirAccess.dir_exists_absolute(source):
		return
	var system: String = systems[0]
	if not FileAccess.file_exists(Sidecar.program_in(source, system)):
		var warning := "There is no sidecar for %s. On that system, run: tablet-bridge sidecar PROJECT" % system
		get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_WARNING, "Tablet Bridge", warning)
		return
	# Only a macOS bundle's Resources may hold files of any kind.
	var target := "Contents/Resources".path_join(Sidecar.FOLDER) if system == "macos" else Sidecar.FOLDER
	var other_systems: Array = Sidecar.SYSTEMS.values().filter(func(each: String) -> bool: return each != system)
	_add_folder(source, target, other_systems)


## Hidden files stay behind, since .env holds keys. A build's own, such as .dylibs, are needed.
func _add_folder(source: String, target: String, left_out: Array, is_build := false) -> void:
	var folder := DirAccess.open(source)
	folder.include_hidden = true
	for file: String in folder.get_files():
		if is_build or not file.begins_with("."):
			add_shared_object(source.path_join(file), [], target)
	for inner: String in folder.get_directories():
		if inner not in left_out and (is_build or not inner.begins_with(".")):
			_add_folder(source.path_join(inner), target.path_join(inner), [], is_build or inner == "_internal")
