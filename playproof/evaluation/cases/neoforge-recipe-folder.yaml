# Two faults from an older Minecraft: a plural folder, and behind it the old format.
starter: neoforge
request: Since the port to this Minecraft version, an emerald and a redstone no longer craft a ruby. The log says nothing.
setup:
  - {path: src/main/resources/data/gems/recipe/ruby.json, delete: true}
  - path: src/main/resources/data/gems/recipes/ruby.json
    new: |
      {
        "type": "minecraft:crafting_shapeless",
        "ingredients": [{"item": "minecraft:emerald"}, {"item": "minecraft:redstone"}],
        "result": {"item": "gems:ruby"}
      }
checks:
  run: [lint]
  files:
    - path: src/main/resources/data/gems/recipe/ruby.json
      has: [crafting_shapeless, minecraft:emerald, minecraft:redstone, '"id"\s*:\s*"gems:ruby"']
      lacks: ['"item"\s*:']
solution:
  - {path: src/main/resources/data/gems/recipes/ruby.json, delete: true}
  - path: src/main/resources/data/gems/recipe/ruby.json
    new: |
      {
        "type": "minecraft:crafting_shapeless",
        "ingredients": ["minecraft:emerald", "minecraft:redstone"],
        "result": {"id": "gems:ruby"}
      }
