# Removing the dependency, or building for the older Minecraft, would silence the loader too.
starter: neoforge
request: The mod builds, but the game refuses to load it and says that it needs another version of Minecraft.
setup:
  - path: src/main/templates/META-INF/neoforge.mods.toml
    old: '"[${minecraft_version}]"'
    new: '"[1.21.1,1.22)"'
checks:
  run: [lint]
  files:
    - path: src/main/templates/META-INF/neoforge.mods.toml
      has: ['modId\s*=\s*"minecraft"[^\[]*versionRange\s*=\s*"\[(\$\{minecraft_version\}|26\.1)']
    - {path: gradle.properties, has: ['minecraft_version=26\.1\.2\s']}
solution:
  - path: src/main/templates/META-INF/neoforge.mods.toml
    old: '"[1.21.1,1.22)"'
    new: '"[${minecraft_version}]"'
