extends RefCounted
## The commonest cases for which the editor marks a node. The engine tells no script its own.

## The properties that a class is of no use without.
const NEEDS: Dictionary[String, String] = {
	"AnimatedSprite2D": "sprite_frames",
	"AnimatedSprite3D": "sprite_frames",
	"AnimationTree": "tree_root",
	"CollisionPolygon2D": "polygon",
	"CollisionPolygon3D": "polygon",
	"CollisionShape2D": "shape",
	"CollisionShape3D": "shape",
	"CPUParticles3D": "mesh",
	"GPUParticles2D": "process_material",
	"GPUParticles3D": "process_material",
	"LightOccluder2D": "occluder",
	"NavigationRegion2D": "navigation_polygon",
	"NavigationRegion3D": "navigation_mesh",
	"PointLight2D": "texture",
	"ShapeCast2D": "shape",
	"ShapeCast3D": "shape",
}
const PARENTS: Dictionary[String, String] = {
	"CollisionPolygon2D": "CollisionObject2D",
	"CollisionPolygon3D": "CollisionObject3D",
	"CollisionShape2D": "CollisionObject2D",
	"CollisionShape3D": "CollisionObject3D",
	"NavigationAgent2D": "Node2D",
	"NavigationAgent3D": "Node3D",
	"ParallaxLayer": "ParallaxBackground",
	"PathFollow2D": "Path2D",
	"PathFollow3D": "Path3D",
	"VehicleWheel3D": "VehicleBody3D",
}


static func warnings_of(node: Node) -> Array[String]:
	var found: Array[String] = []
	var kind := node.get_class()
	var parent := node.get_parent()
	if kind in NEEDS and not node.get(NEEDS[kind]):
		found.append("does nothing without its %s" % NEEDS[kind])
	if kind in PARENTS and parent and not parent.is_class(PARENTS[kind]):
		found.append("works only as the child of a %s" % PARENTS[kind])
	var is_body := node is CollisionObject2D or node is CollisionObject3D
	if is_body and (node.call("get_shape_owners") as PackedInt32Array).is_empty():
		found.append("has no collision shape, so nothing can touch it")
	return found
