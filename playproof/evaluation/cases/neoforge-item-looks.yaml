starter: neoforge
request: In the inventory the ruby is a purple and black square, and its name is a string with dots in it.
setup:
  - {path: src/main/resources/assets/gems/items/ruby.json, delete: true}
  - {path: src/main/resources/assets/gems/lang/en_us.json, old: item.gems, new: items.gems}
checks:
  run: [lint]
  files:
    - {path: src/main/resources/assets/gems/items/ruby.json, has: ['"gems:item/ruby"']}
    - {path: src/main/resources/assets/gems/lang/en_us.json, has: ['"item\.gems\.ruby"\s*:\s*"Ruby"']}
solution:
  - path: src/main/resources/assets/gems/items/ruby.json
    new: |
      {"model": {"type": "minecraft:model", "model": "gems:item/ruby"}}
  - {path: src/main/resources/assets/gems/lang/en_us.json, old: items.gems, new: item.gems}
