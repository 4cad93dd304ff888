extends RefCounted
## Plays a game that it knows nothing of. Every move is a playtest step, played by the same runner,
## and choosing one leaves the game untouched: so the steps replay the run exactly.

signal noted(kind: String, record: Dictionary)

const Hooks := preload("res://.playproof/hooks.gd")
const Moves := preload("moves.gd")
const Runner := preload("../playtest/runner.gd")
const Watchdog := preload("watchdog.gd")
## How long to look around a menu before making for the game.
const BROWSING_FRAMES: int = 360
## With no new code for this long, a way back is worth taking.
const STALE_FRAMES: int = 400

var _runner: Runner
var _job: Dictionary
var _moves: Moves
var _random := RandomNumberGenerator.new()
var _tries: Dictionary[String, int] = {}
## How much new code each move has led to lately.
var _gains: Dictionary[String, float] = {}
## When each move last met a cover.
var _covered: Dictionary[String, float] = {}
var _began: float
var _browsing_until: float
var _last_news: float
var _starts_seen: Dictionary[String, bool] = {}
var _started: bool = false
var _saw_no_menu: bool = false


func _init(runner: Runner, job: Dictionary) -> void:
	_runner = runner
	_job = job
	_random.seed = job["seed"]
	_moves = Moves.new(runner, job, _random)


func explore() -> Dictionary:
	_began = _runner.now
	_last_news = _began
	var last_second: float = Watchdog.processor_seconds() + _job["processor_seconds"]
	await _perform({"verb": "wait", "wait": 4}, "")
	while _runner.now < _began + _job["frames"]:
		if Watchdog.processor_seconds() > last_second:
			return {"slow": true, "saw_no_menu": _saw_no_menu}
		await _make(_choose())
	return {"saw_no_menu": _saw_no_menu}


func _choose() -> Moves.Move:
	var widgets := _moves.widgets().filter(_is_open)
	_saw_no_menu = _saw_no_menu or widgets.is_empty()
	for move: Moves.Move in widgets:
		if move.kind == Moves.Kind.START and not _starts_seen.has(move.key):
			# The first menu gets longer than a pause screen does.
			var frames := BROWSING_FRAMES / (3.0 if _starts_seen else 1.0)
			_browsing_until = maxf(_browsing_until, _runner.now + frames)
			_starts_seen[move.key] = true
	var choices := widgets.duplicate()
	# The game's jump key is often the one that presses a button.
	if widgets.is_empty() or not _moves.is_quit_focused():
		choices += _moves.controls().filter(_is_open)
	var weights := PackedFloat32Array(choices.map(_weight))
	# However many buttons there are, they leave the game's other inputs their share.
	for index: int in widgets.size():
		weights[index] /= sqrt(widgets.size())
	return choices[_random.rand_weighted(weights)]


func _is_open(move: Moves.Move) -> bool:
	return move.key not in _job["avoid"] and _runner.now > _covered.get(move.key, -INF) + 45


func _weight(move: Moves.Move) -> float:
	var tries: int = _tries.get(move.key, 0)
	var browsing := _runner.now < _browsing_until
	var paused := _runner.get_tree().paused
	var weight: float = 1.0 + _gains.get(move.key, 0.0) + (4.0 if tries == 0 else 0.0)
	match move.kind:
		Moves.Kind.FIELD:
			weight = 1e5 if tries == 0 else 0.5
		Moves.Kind.START:
			weight = (20.0 if browsing else 400.0) / (1 + tries * tries) + 0.5
		Moves.Kind.BACK:
			var stale := _runner.now > _last_news + STALE_FRAMES
			weight = 10.0 / (1 + tries) if paused or stale or not _started else 0.05
		Moves.Kind.WIDGET:
			var promising := tries == 0 or (move.leads_to_new_code and tries < 3)
			weight = (200.0 if browsing else 20.0) if promising else weight / (1 + tries)
		Moves.Kind.INTERRUPT:
			# Such a key may end the game, so it waits until most of the play is done.
			var late: bool = _runner.now > _began + _job["frames"] * 0.75
			weight = 10.0 if paused else (40.0 / (1 + tries * 40) if late else 0.0)
		Moves.Kind.SEEK:
			weight = 12.0 / (1 + tries * 0.3)
	return weight


func _make(move: Moves.Move) -> void:
	var before := Hooks.reached.count(1)
	for step: Dictionary in move.steps.call():
		if not await _perform(step, move.key):
			_covered[move.key] = _runner.now
			return
	_started = _started or move.kind == Moves.Kind.START
	_tries[move.key] = _tries.get(move.key, 0) + 1
	var gain := Hooks.reached.count(1) - before
	_gains[move.key] = _gains.get(move.key, 0.0) * 0.6 + mini(gain, 4)
	if gain or move.kind == Moves.Kind.BACK:
		_last_news = _runner.now


func _perform(step: Dictionary, key: String) -> bool:
	var before := _runner.now
	noted.emit("step", {"step": step, "key": key})
	if not await _runner.perform(step):
		return true
	# All that a refused click did was to move the mouse.
	var pointer := _runner.inputs.pointer
	var instead := {"verb": "move", "move": [pointer.x, pointer.y]}
	noted.emit("instead", {"step": instead if _runner.now > before else {"verb": "wait", "wait": 0}})
	return false
