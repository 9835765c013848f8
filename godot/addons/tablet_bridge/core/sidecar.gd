extends RefCounted
## The bridge as a child of the game. There is one for the whole game, and it ends by itself when the game does,
## also after a crash.

const Wire := preload("wire.gd")

const FOLDER := "tablet_bridge"
const SYSTEMS: Dictionary[String, String] = {"Windows": "windows", "macOS": "macos", "Linux": "linux"}
const DATA := "user://tablet_bridge"
const MOST_FAILED_STARTS := 3
const EXECUTABLE := 493  # rwxr-xr-x

## Empty until it listens.
static var url := ""
static var token := Wire.new_id() + Wire.new_id()
## Why it cannot run, or empty.
static var fault := ""

static var _process := {}
static var _first_line := ""
static var _failed_starts := 0


static func program_in(folder: String, system: String) -> String:
	return folder.path_join(system).path_join("tablet-bridge.exe" if system == "windows" else "tablet-bridge")


## Starts it, and again if it has died. In the editor, [param unbuilt] runs while no sidecar has been built.
static func poll(unbuilt: String) -> void:
	if _process.is_empty():
		if not fault:
			_start(unbuilt)
		return
	var is_running := OS.is_process_running(_process.pid)
	# A pipe that nobody reads would stop the bridge once it is full.
	var logged := _read(_process.stderr).strip_edges()
	if logged:
		print("Tablet Bridge: ", logged)
	_first_line += _read(_process.stdio)
	if not url and _first_line.begins_with("listening ") and "\n" in _first_line:
		url = _first_line.get_slice("\n", 0).trim_prefix("listening ").strip_edges()
		_failed_starts = 0
	if not is_running:
		_process = {}
		url = ""


static func _start(unbuilt: String) -> void:
	if not SYSTEMS.has(OS.get_name()):
		fault = "There is no sidecar on %s. Set the url of a hosted bridge." % OS.get_name()
		return
	var folder := _folder()
	var program := program_in(folder, SYSTEMS[OS.get_name()])
	if not FileAccess.file_exists(program):
		if not OS.has_feature("editor"):
			fault = "The export lacks %s. Enable the Tablet Bridge plugin, and build the sidecar first." % program
			return
		program = unbuilt
	elif OS.get_name() != "Windows" and not FileAccess.get_unix_permissions(program) & FileAccess.UNIX_EXECUTE_OWNER:
		FileAccess.set_unix_permissions(program, EXECUTABLE)
	_failed_starts += 1
	if _failed_starts > MOST_FAILED_STARTS:
		fault = "%s did not start. Is it installed? Anything that it printed is in the output above." % program
		return
	var flags := ["serve", "--port=0", "--parent-pid=%d" % OS.get_process_id()]
	flags.append("--data-dir=" + ProjectSettings.globalize_path(DATA))
	if FileAccess.file_exists(folder.path_join("bridge.toml")):
		flags.append("--config=" + folder.path_join("bridge.toml"))
	OS.set_environment("BRIDGE_TOKEN", token)
	_process = OS.execute_with_pipe(program, flags, false)
	OS.unset_environment("BRIDGE_TOKEN")
	_first_line = ""


static func _folder() -> String:
	if OS.has_feature("editor"):
		return ProjectSettings.globalize_path("res://" + FOLDER)
	var beside := OS.get_executable_path().get_base_dir()
	return beside.path_join("../Resources" if OS.get_name() == "macOS" else ".").path_join(FOLDER).simplify_path()


static func _read(pipe: FileAccess) -> String:
	return pipe.get_buffer(pipe.get_length()).get_string_from_utf8()
