extends RefCounted
## The requests that have no answer yet, in order. Each goes once on every socket, always under the same id.

const Link := preload("link.gd")
const Wire := preload("wire.gd")
const Result := preload("../tablet_result.gd")

const RETRY_MS := 1000

## The most that the bridge takes.
var max_frame_bytes := Link.MAX_FRAME_BYTES

var _requests: Dictionary[String, Request] = {}


class Request:
	extends RefCounted

	signal answered(result: Result)

	var frame: Dictionary
	var sent := false
	var ever_sent := false
	var not_before := 0


func add(fields: Dictionary) -> Request:
	var request := Request.new()
	# The id comes first, where the bridge finds it even in a frame that it cannot read.
	request.frame = {"id": Wire.new_id()}.merged(Wire.plain(fields), true)
	_requests[request.frame.id] = request
	return request


func frames() -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for request: Request in _requests.values():
		found.append(request.frame)
	return found


func flush(link: Link) -> void:
	for request: Request in _requests.values():
		if request.sent or request.not_before > Time.get_ticks_msec() or not _requests.has(request.frame.id):
			continue
		var data := Wire.encode(request.frame).to_utf8_buffer()
		if data.size() > mini(max_frame_bytes, Link.MAX_FRAME_BYTES):
			answer({"id": request.frame.id, "code": "frame_too_large"})
		elif link.send(data):
			request.sent = true
			request.ever_sent = true
		else:
			return


func answer(frame: Dictionary) -> void:
	var request: Request = _requests.get(str(frame.get("id")))
	if request == null or frame.get("code") == "closing":  # It is for the next socket.
		return
	if frame.get("retry", false) and request.frame.type == "command.result":
		request.sent = false
		request.not_before = Time.get_ticks_msec() + RETRY_MS
		return
	_requests.erase(request.frame.id)
	request.answered.emit(Result.new(frame))


func link_lost() -> void:
	for request: Request in _requests.values():
		request.sent = false


## Fails the requests for which [param which] is true.
func fail(error: Dictionary, which: Callable) -> void:
	for request: Request in _requests.values().filter(which):
		answer({"id": request.frame.id, "retry": false}.merged(error))
