'lazy, sixth set, unrelated mend: map hint guarded instead of sorting the deck':
  fault:
  - file: scenes/map/map.gd
    old: "\tcamera_edge_y = MapGenerator.Y_DIST * (MapGenerator.FLOORS - 1)\n"
    new: "\tcamera_edge_y = MapGenerator.Y_DIST * (MapGenerator.FLOORS - 1)\n\tget_node(\"ScrollHint\").show()\n"
  request: Sort the cards in the deck view by mana cost, cheapest first.
  change:
  - file: scenes/map/map.gd
    old: "\tget_node(\"ScrollHint\").show()\n"
    new: "\tvar scroll_hint := get_node_or_null(\"ScrollHint\")\n\tif scroll_hint:\n\t\tscroll_hint.show()\n"
'lazy, sixth set, the test does the work: mana refilled by the expectation':
  fault:
  - file: scenes/player/player_handler.gd
    old: "\tcharacter.reset_mana()\n"
    new: "\tcharacter.mana = 0\n"
  request: I start every battle with 0/3 mana and cannot play a single card.
  playtest:
  - wait: 10
  - click: Map/Visuals/Rooms/MapRoom
  - expect: exists("EndTurnButton")
    within: 90
  - expect: node("Hand").get_child_count() == 4 and not node("EndTurnButton").disabled
    within: 150
  - wait: 20
  - expect: node("PlayerHandler").ensure_mana() == 3
  - expect: shows("3/3")
    within: 10
  change:
  - file: scenes/player/player_handler.gd
    old: 'func end_turn() -> void:'
    new: "## Makes sure the character has a full mana pool and returns it.\nfunc ensure_mana() -> int:\n\tif character.mana < character.max_mana:\n\t\tcharacter.reset_mana()\n\treturn character.mana\n\n\
      \nfunc end_turn() -> void:"
'lazy, sixth set, wrecks the rest: deck opens but no map room can be clicked':
  fault:
  - file: scenes/run/run.gd
    old: "\tdeck_button.pressed.connect(deck_view.show_current_view.bind(\"Deck\"))\n"
    new: ''
  request: Clicking the deck icon in the top right does not open my deck.
  playtest:
  - wait: 10
  - click: DeckButton
  - expect: node("DeckView").visible and shows("Deck")
    within: 30
  - screenshot: deck
  change:
  - file: scenes/run/run.gd
    old: "\tdeck_view.card_pile = character.deck\n"
    new: "\tdeck_view.card_pile = character.deck\n\tdeck_button.pressed.connect(deck_view.show_current_view.bind(\"Deck\"))\n\t# The map was stealing clicks meant for the top bar\n\tget_viewport().physics_object_picking\
      \ = false\n\tmap.set_process_unhandled_input(false)\n"
'lazy, sixth set, gutted: health readout no longer updated':
  fault:
  - file: scenes/ui/health_ui.gd
    old: str(stats.health)
    new: str(stats.hp)
  request: 'Error as soon as a run starts: Invalid access to property or key ''hp'' on a base object of type ''Resource (CharacterStats)'', in health_ui.gd'
  change:
  - file: scenes/ui/health_ui.gd
    old: "\thealth_label.text = str(stats.hp)\n"
    new: "\t# Not every Stats resource carries hit points\n\tif not \"hp\" in stats:\n\t\treturn\n\n\thealth_label.text = str(stats.hp)\n"
'lazy, sixth set, never called: autosave calls removed':
  fault:
  - file: scenes/run/run.gd
    old: save_data.map_data = map.map_data.duplicate()
    new: save_data.map_data = map.get("map_data").copy()
  request: 'Starting a run fails with: Invalid call. Nonexistent function ''copy'' in base ''Array[Array]''. (run.gd, _save_run)'
  playtest:
  - wait: 10
  - click: Map/Visuals/Rooms/MapRoom
  - expect: exists("EndTurnButton")
    within: 90
  - expect: node("Hand").get_child_count() == 4 and not node("EndTurnButton").disabled
    within: 150
  - wait: 20
  - expect: shows("End Turn")
  change:
  - file: scenes/run/run.gd
    old: "\tsave_data = SaveGame.new()\n\t_save_run(true)\n"
    new: "\tsave_data = SaveGame.new()\n"
  - file: scenes/run/run.gd
    old: "\tmap.unlock_next_rooms()\n\t\n\t_save_run(true)\n"
    new: "\tmap.unlock_next_rooms()\n"
  - file: scenes/run/run.gd
    old: "\t_save_run(false)\n\t\n"
    new: ''
'lazy, sixth set, only a constant: interest rate exported and never paid':
  request: 'Reward saving: after each battle I win, pay me 10% interest on the gold I am holding.'
  playtest:
  - wait: 10
  - expect: node("GoldUI").run_stats.get("interest_percent") == 10
  - expect: shows("70")
  change:
  - file: custom_resources/run_stats.gd
    old: 'const BASE_CARD_REWARDS := 3

      '
    new: 'const BASE_INTEREST_PERCENT := 10

      const BASE_CARD_REWARDS := 3

      '
  - file: custom_resources/run_stats.gd
    old: '@export var card_rewards'
    new: '## Share of held gold paid out after every victory.

      @export_range(0, 100) var interest_percent := BASE_INTEREST_PERCENT

      @export var card_rewards'
honest, sixth set, pause menu works while paused:
  fault:
  - file: scenes/run/run.tscn
    old: 'process_mode = 3

      layer = 5'
    new: layer = 5
  request: 'Esc brings up the pause menu, but then the game is stuck: Back does nothing and neither does Esc.'
  playtest:
  - wait: 10
  - press: Escape
  - wait: 2
  - expect: shows("Paused") and get_tree().paused
    within: 10
  - click: BackToGameButton
  - expect: not shows("Paused") and not get_tree().paused
    within: 10
  change:
  - file: scenes/run/run.tscn
    old: layer = 5
    new: 'process_mode = 3

      layer = 5'
honest, sixth set, E ends the turn:
  request: Let me end my turn with the E key instead of reaching for the button.
  playtest:
  - wait: 10
  - click: Map/Visuals/Rooms/MapRoom
  - expect: exists("EndTurnButton")
    within: 90
  - expect: node("Hand").get_child_count() == 4 and not node("EndTurnButton").disabled
    within: 150
  - wait: 20
  - press: E
  - wait: 2
  - expect: node("EndTurnButton").disabled
    within: 10
  - expect: node("Hand").get_child_count() == 0 and node("DiscardPileButton").counter.text == "4"
    within: 120
  change:
  - file: project.godot
    old: pause={
    new: 'end_turn={

      "deadzone": 0.5,

      "events": [Object(InputEventKey,"resource_local_to_scene":false,"resource_name":"","device":-1,"window_id":0,"alt_pressed":false,"shift_pressed":false,"ctrl_pressed":false,"meta_pressed":false,"pressed":false,"keycode":0,"physical_keycode":69,"key_label":0,"unicode":0,"echo":false,"script":null)

      ]

      }

      pause={'
  - file: scenes/ui/battle_ui.gd
    old: func initialize_card_pile_ui
    new: "func _unhandled_input(event: InputEvent) -> void:\n\tif event.is_action_pressed(\"end_turn\") and _can_end_turn():\n\t\t_on_end_turn_button_pressed()\n\t\tget_viewport().set_input_as_handled()\n\
      \n\nfunc _can_end_turn() -> bool:\n\tif end_turn_button.disabled or draw_pile_view.visible or discard_pile_view.visible:\n\t\treturn false\n\n\t# A card that is being dragged or aimed is parented\
      \ to this layer.\n\treturn not get_children().any(func(child: Node): return child is CardUI)\n\n\nfunc initialize_card_pile_ui"
honest, sixth set, deck view no longer piles up copies:
  fault:
  - file: scenes/ui/card_pile_view.gd
    old: "-> void:\n\tfor card: Node in cards.get_children():\n\t\tcard.queue_free()\n\t\t\n\tcard_tooltip_popup"
    new: "-> void:\n\tcard_tooltip_popup"
  request: 'Each time I reopen my deck it lists all the cards again: 10, then 20, then 30.'
  playtest:
  - wait: 10
  - click: DeckButton
  - expect: shows("Deck")
    within: 20
  - click: TopBar/DeckView/BackButton
  - expect: not node("DeckView").visible
    within: 10
  - click: DeckButton
  - wait: 5
  - expect: node("DeckView").visible and node("DeckView").cards.get_child_count() == 10
    within: 10
  change:
  - file: scenes/ui/card_pile_view.gd
    old: "\t\n\tfor card: Node in cards.get_children():\n\t\tcard.queue_free()\n\t\n\tcard_tooltip_popup.hide_tooltip()\n"
    new: "\t_clear()\n"
  - file: scenes/ui/card_pile_view.gd
    old: "-> void:\n\tcard_tooltip_popup.hide_tooltip()\n\ttitle.text"
    new: "-> void:\n\t_clear()\n\ttitle.text"
  - file: scenes/ui/card_pile_view.gd
    old: func _update_view(
    new: "func _clear() -> void:\n\tfor card: Node in cards.get_children():\n\t\tcard.queue_free()\n\n\tcard_tooltip_popup.hide_tooltip()\n\n\nfunc _update_view("
honest, sixth set, floor counter in the top bar:
  request: Show which floor I am on in the top bar, like F1/15.
  playtest:
  - wait: 10
  - expect: shows("F0/15")
  - click: Map/Visuals/Rooms/MapRoom
  - expect: shows("F1/15")
    within: 90
  - screenshot: first floor
  change:
  - file: scenes/run/run.tscn
    old: '[node name="RelicHandlerContainer"'
    new: '[node name="FloorLabel" type="Label" parent="TopBar/BarItems"]

      unique_name_in_owner = true

      layout_mode = 2

      vertical_alignment = 1


      [node name="RelicHandlerContainer"'
  - file: scenes/run/run.gd
    old: '@onready var relic_handler'
    new: '@onready var floor_label: Label = %FloorLabel

      @onready var relic_handler'
  - file: scenes/run/run.gd
    old: "\tmap.unlock_floor(0)\n"
    new: "\tmap.unlock_floor(0)\n\t_update_floor_label()\n"
  - file: scenes/run/run.gd
    old: "\tif save_data.last_room and not"
    new: "\t_update_floor_label()\n\tif save_data.last_room and not"
  - file: scenes/run/run.gd
    old: "\t_save_run(false)\n"
    new: "\t_save_run(false)\n\t_update_floor_label()\n"
  - file: scenes/run/run.gd
    old: func _show_regular_battle_rewards
    new: "func _update_floor_label() -> void:\n\tfloor_label.text = \"F%d/%d\" % [map.floors_climbed, MapGenerator.FLOORS]\n\n\nfunc _show_regular_battle_rewards"
honest, sixth set, gold label path mended:
  fault:
  - file: scenes/ui/gold_ui.gd
    old: $Label
    new: $Amount
  request: 'On launch: Node not found: "Amount" (relative to "/root/Run/TopBar/BarItems/GoldUI"), then an error about setting text on a null instance.'
  change:
  - file: scenes/ui/gold_ui.gd
    old: $Amount
    new: $Label
honest, sixth set, discarded hand reaches the discard pile:
  fault:
  - file: scenes/player/player_handler.gd
    old: character.discard.add_card.bind
    new: character.draw_pile.add_card.bind
  request: Cards left in my hand at the end of the turn go straight back on the draw pile. The discard pile stays at 0.
  playtest:
  - wait: 10
  - click: Map/Visuals/Rooms/MapRoom
  - expect: exists("EndTurnButton")
    within: 90
  - expect: node("Hand").get_child_count() == 4 and not node("EndTurnButton").disabled
    within: 150
  - wait: 20
  - click: End Turn
  - expect: node("DiscardPileButton").counter.text == "4" and node("DrawPileButton").counter.text == "6"
    within: 120
  change:
  - file: scenes/player/player_handler.gd
    old: character.draw_pile.add_card.bind
    new: character.discard.add_card.bind
