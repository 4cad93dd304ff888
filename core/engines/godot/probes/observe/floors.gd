extends RefCounted
## Finds where a body could stand, by casting rays down around it.

const MAX_STOREYS: int = 24
## Of a floor's normal. Anything steeper is a wall.
const LEAST_UPRIGHT: float = 0.6

var _body: Node
var _spacing: float
var _up: Variant


func _init(body: Node, spacing: float) -> void:
	_body = body
	_spacing = spacing
	_up = Vector3.UP if body is Node3D else Vector2.UP


## Each place is where the body itself would be, if it stands on something now.
func around(radius: float) -> Array:
	if _body is not PhysicsBody2D and _body is not PhysicsBody3D:
		return []
	var here: Variant = _body.global_position
	var below := _cast(here + _up * _spacing / 4, here - _up * radius)
	var lift: Variant = here - below["position"] if below else _up * 0
	var count := ceili(radius / _spacing)
	var places := []
	for x: int in range(-count, count + 1):
		for z: int in range(-count, count + 1) if _body is Node3D else [0]:
			var across: Variant = Vector3(x, 0, z) if _body is Node3D else Vector2(x, 0)
			for point: Variant in _column(here + across * _spacing, radius):
				var at: Variant = point + lift
				places.append([at.x, at.y, at.z] if _body is Node3D else [at.x, at.y])
	return places


func _column(middle: Variant, radius: float) -> Array:
	var points := []
	var from: Variant = middle + _up * radius
	for storey: int in MAX_STOREYS:
		var hit := _cast(from, middle - _up * radius)
		if not hit:
			break
		from = hit["position"] - _up * _spacing / 16
		# From just inside it, so that a block which lies right on top is met.
		if hit["normal"].dot(_up) > LEAST_UPRIGHT and not _cast(from, from + _up * _spacing / 2):
			points.append(hit["position"])
	return points


func _cast(from: Variant, to: Variant) -> Dictionary:
	var mask: int = _body.collision_mask
	if _body is Node3D:
		var ray := PhysicsRayQueryParameters3D.create(from, to, mask, [_body.get_rid()])
		ray.hit_back_faces = false
		return _body.get_world_3d().direct_space_state.intersect_ray(ray)
	var flat_ray := PhysicsRayQueryParameters2D.create(from, to, mask, [_body.get_rid()])
	return _body.get_world_2d().direct_space_state.intersect_ray(flat_ray)
