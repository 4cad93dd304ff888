# Real bugs, each in the parent of the commit that fixed it. A model read the commits and wrote
# `bug` and `sign` before any was run. It took only crashes, errors, hangs, locks, dead controls and
# leaks: most fix commits mend something that no tester could tell from design.
#
# A bug is found if `sign` matches "SEVERITY FILE MESSAGE" or the code of some finding. The halves
# were dealt by commit id, except that four of a kind already in the tests went to `tuning`.
tuning:
- repository: guladam/deck_builder_tutorial
  fix: aec9f41cb8cc
  bug: The gamble event reads its stats before it has them
  sign: gamble_event
- repository: guladam/deck_builder_tutorial
  fix: 833e19320dbd
  bug: A relic is drawn from an empty pool
  sign: rng.gd|battle_reward
- repository: VJC1288/godot-game-jam-69-void
  fix: 54fcf55a7bb5
  bug: Replay after a win leaves the game paused
  sign: soft-lock|dead-control
- repository: VJC1288/godot-game-jam-65-overload
  fix: 8db5b35fc87e
  bug: A script holds the markers of a merge conflict
  sign: Level.gd
- repository: KenneyNL/Starter-Kit-City-Builder
  fix: e2903017843d
  bug: Loading with no save uses a null map
  sign: builder.gd
- repository: KenneyNL/Starter-Kit-3D-Platformer
  fix: c64aab4209c3
  bug: The coin counter is connected to nothing
  sign: coin_collected
- repository: gdquest-demos/godot-open-rpg
  fix: 37104e26bb42
  bug: Action menus pile up in a battle
  sign: ^leak|action_menu
- repository: godotengine/godot-demo-projects
  fix: ba2755359dbe
  folder: networking/multiplayer_bomber
  bug: A failed connection calls a function that does not exist
  sign: set_network_peer
- repository: Snaiel/Godot4ThirdPersonCombatPrototype
  fix: f7e660023036
  bug: Respawning touches an enemy that has been freed
  sign: freed
- repository: doublespeakgames/adarkroom
  fix: d498a131777a
  bug: Buying the last maps loops for ever
  sign: hung
- repository: doublespeakgames/adarkroom
  fix: ca0ccb4ef831
  bug: The import dialogue leads to a scene that is not there
  sign: events.js|engine.js|dead-control
- repository: doublespeakgames/adarkroom
  fix: 42dcfef7235c
  bug: Sounds cannot be loaded once a language is chosen
  sign: audio
- repository: patorjk/JavaScript-Snake
  fix: 52ab2ec73672
  bug: The game can be paused after it has ended
  sign: soft-lock|dead-control
- repository: dwmkerr/spaceinvaders
  fix: ce7b849f6597
  bug: A function that changes the state was removed
  sign: moveToState
- repository: Hextris/hextris
  fix: 6ef7cdea7be9
  bug: Pausing in the main menu breaks pausing
  sign: soft-lock|dead-control
held-out:
- repository: guladam/deck_builder_tutorial
  fix: 27be0915ca44
  bug: A shake ends on an enemy that has been freed
  sign: shaker|Lambda capture
- repository: VJC1288/godot-game-jam-69-void
  fix: 507c2d33fb98
  bug: Enemies and their spawner use the player after it has died
  sign: enemy.gd|enemycontainer
- repository: VJC1288/godot-game-jam-65-overload
  fix: 8562cdd13464
  bug: A restart after game over keeps the old globals
  sign: freed|Globals|soft-lock
- repository: godotengine/godot-demo-projects
  fix: 9484fbbace56
  folder: 2d/physics_platformer
  bug: Scenes and scripts raise errors after the port to Godot 4
  sign: ^error
- repository: arko-poet/godot-games
  fix: cabd1b4cc133
  folder: projects/auto_battler
  bug: Dropping a bag or an item looks for it in an array of the other type
  sign: inventory.gd|TypedArray|TypedDict
- repository: arko-poet/godot-games
  fix: afe1fcb571af
  folder: survivors
  bug: A bouncer is fired when there is no target
  sign: bouncer
- repository: arko-poet/godot-games
  fix: 2a330e58ef76
  folder: projects/automation
  bug: A cell still holds a node that has been freed
  sign: world.gd.*freed
- repository: arko-poet/godot-games
  fix: c46d38a838d2
  folder: projects/automation
  bug: A building stores a resource that it has no count for
  sign: building_component
- repository: arko-poet/godot-games
  fix: 1b921de88e93
  folder: cards
  bug: A card connects the same signal twice
  sign: already connected
- repository: arko-poet/godot-games
  fix: f234b4f841f5
  folder: last_stand
  bug: A zombie that is hit while dying dies again
  sign: zombie.gd
- repository: OrcaIguana/April-Godot-Game-Jam
  fix: 17dea0f4db9a
  bug: Experience lacks a property and a method that others use on it
  sign: '''type''|kill_self'
- repository: Maaack/Godot-Game-Template
  fix: d78d09657043
  bug: Leaving from the pause menu gives focus to a control outside the tree
  sign: pause_menu_controller
- repository: doublespeakgames/adarkroom
  fix: 0fbb713e17e7
  bug: A merge left a script that does not parse
  sign: events.js
- repository: wayou/t-rex-runner
  fix: 371c23449cc3
  bug: The intro inserts a rule into a style sheet that it may not touch
  sign: insertRule|index.js
- repository: gabrielecirulli/2048
  fix: fda0e8405fbc
  bug: The end of a game calls an analytics function that is not there
  sign: html_actuator
- repository: sparticle999/SpaceCompany
  fix: 80bf8f0e82e8
  bug: Rebuilding a wonder uses an element that was renamed
  sign: wonder.js
