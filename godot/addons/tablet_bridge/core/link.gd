extends RefCounted
## One WebSocket at a time, and the pause before the next. It knows nothing of the conversation.

signal opened
signal received(frame: Dictionary)
signal closed(code: int, reason: String)

const Wire := preload("wire.gd")

const MAX_FRAME_BYTES := 4 << 20
const FIRST_DELAY_MS := 100
const LONGEST_DELAY_MS := 5000
const HANDSHAKE_MS := 10_000
const HEARTBEAT_S := 15.0

var _socket: WebSocketPeer
var _is_open := false
var _dialled_at := 0
var _next_try := 0
var _delay := FIRST_DELAY_MS


## Whether it is time for [method dial].
func is_due() -> bool:
	return _socket == null and Time.get_ticks_msec() >= _next_try


func dial(url: String, tls: TLSOptions) -> void:
	_socket = WebSocketPeer.new()
	# With the default buffers, a long conversation would never arrive.
	_socket.inbound_buffer_size = 2 * MAX_FRAME_BYTES
	_socket.outbound_buffer_size = 2 * MAX_FRAME_BYTES
	_socket.heartbeat_interval = HEARTBEAT_S
	_dialled_at = Time.get_ticks_msec()
	_socket.connect_to_url(url, tls)


func poll() -> void:
	var socket := _socket
	if socket == null:
		return
	socket.poll()
	if not _is_open and socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_is_open = true
		opened.emit()
	while socket == _socket and socket.get_available_packet_count() > 0:
		received.emit(Wire.decode(socket.get_packet().get_string_from_utf8()))
	var is_late := not _is_open and Time.get_ticks_msec() - _dialled_at > HANDSHAKE_MS
	if socket == _socket and (is_late or socket.get_ready_state() == WebSocketPeer.STATE_CLOSED):
		close()
		back_off()
		closed.emit(socket.get_close_code(), socket.get_close_reason())


## Returns false if there is no room for it just now.
func send(data: PackedByteArray) -> bool:
	if not _is_open or _socket.get_ready_state() != WebSocketPeer.STATE_OPEN:
		return false
	var has_room := _socket.get_current_outbound_buffered_amount() < MAX_FRAME_BYTES
	return has_room and _socket.send(data, WebSocketPeer.WRITE_MODE_TEXT) == OK


func close() -> void:
	if _socket:
		_socket.close()
		_socket.poll()
	_socket = null
	_is_open = false


func back_off() -> void:
	# The jitter keeps the clients of a restarted bridge from all coming back at once.
	_next_try = Time.get_ticks_msec() + randi_range(_delay >> 1, _delay)
	_delay = mini(2 * _delay, LONGEST_DELAY_MS)


func reset_delay() -> void:
	_delay = FIRST_DELAY_MS
	_next_try = 0
