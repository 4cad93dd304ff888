"""What `lookup` says of edit_scene. In its description, every request would pay for it."""

MANUAL = """\
A .tres: add(type,properties) makes a new file; type may be a class_name. set(properties) \
changes it, and `node` may be the id of a sub_resource.
cells: a list of [x,y] or [x,y,width,height]. index: a source's id, if the tile set has several.
tiles(cells,index,properties): defines or changes these cells of an atlas. In a scene, `node` is \
the layer that the tile set is built into. A new tile set:
 {"op":"add","type":"TileSet","properties":{"tile_size":[16,16],"terrain_set_0/mode":2,\
"terrain_set_0/terrain_0/name":"Grass","custom_data_layer_0/name":"hurts",\
"custom_data_layer_0/type":1,"sources/0":{"type":"TileSetAtlasSource","texture":"res://t.png",\
"texture_region_size":[16,16]}}}
 One more image for a layer's own: set "tile_set:sources/1", and give tiles and paint index 1.
 {"op":"tiles","cells":[[0,0,4,1]],"properties":{"collision":"full","terrain_set":0,"terrain":0,\
"peering":["left_side","bottom_side"],"custom_data_0":true}}
 collision may be points around the tile's centre: [[-8,0],[8,0],[8,8]]. Other properties are \
TileData's, size_in_atlas, animation_*, "physics_layer_0/polygon_0/one_way", and "1/flip_h" for \
alternative 1. \
read(path, grid=16) numbers the cells of the image; add any separation to the size.
paint(node,cells,tile,index): on a TileMapLayer. tile is [x,y] in the atlas, or \
[x,y,alternative]; without it, the cells are erased. Terrains are not matched.
animate(node,name,properties): makes or changes one animation ("library/name" in a library).
 AnimationPlayer, or a .tres: {"length":1,"loop_mode":1,"Sprite:position":[[0,[0,0]],[1,[8,0]]],\
"Sound:play()":[[0.5]]}. A track is NODE:PROPERTY with keys [seconds,value], or NODE:METHOD() \
with [seconds,arguments...]. It is replaced whole; null removes it.
 AnimatedSprite2D or SpriteFrames: {"frames":["res://a.png"],"speed":8,"loop":true}, or `cells` \
of a sheet with {"texture":"res://sheet.png","size":[16,16]}."""
