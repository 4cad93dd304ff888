extends RefCounted
## Makes a game play out the same each time: its random numbers, clock, sounds and notifiers follow
## the frames. The editor plugin uses it too, so that play there matches play in the sandbox.

const Hooks := preload("res://.playproof/hooks.gd")
const Screen := preload("screen.gd")
const Sounds := preload("sounds.gd")

var screen: Screen
var _sounds: Sounds
var _fps: int
## Only Linux says how long a thread has worked.
var _awaits_threads := OS.has_feature("linux")


## Before the autoloads are made, since they may draw a number or read the language.
func _init(tree: SceneTree, job: Dictionary) -> void:
	screen = Screen.new(tree)
	_sounds = Sounds.new(tree)
	_fps = job["fps"]
	Hooks.start(job["seed"])
	Hooks.fps = _fps
	if not job["seeds_itself"]:
		tree.node_added.connect(_reseed_after_particles)
	if job["locale"]:
		OS.set_environment("LANG", TranslationServer.standardize_locale(job["locale"]))
		TranslationServer.set_locale(job["locale"])


## Call it when the runner has `processed` a frame.
func advance() -> void:
	Hooks.usec += ceili(1e6 / _fps)
	if _awaits_threads:
		Hooks.await_threads()
	# Games await these, to have a loading screen drawn for example.
	RenderingServer.frame_pre_draw.emit()
	RenderingServer.frame_post_draw.emit()
	screen.update()
	_sounds.advance(1.0 / _fps)


## As the game has set it, which the display has not been told.
func mouse_mode() -> Input.MouseMode:
	return Hooks.mouse_mode


## A real renderer draws on the game's random numbers for them, and a headless one does not.
func _reseed_after_particles(node: Node) -> void:
	if node is GPUParticles2D or node is GPUParticles3D:
		Hooks.reseed()
