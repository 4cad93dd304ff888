.down: &down {repeat: 3, steps: [{press: move_down}, {wait: 22}]}
.right: &right {hold: move_right}
.met: &met {expect: 'node("DialogueUI").visible', within: 240}
.stop: &stop {release: move_right}
.next: &next {click: Next}
.talk: &talk {repeat: 3, steps: [{click: Next}, {wait: 3}]}
.fight: &fight {expect: 'shows("Attack")', within: 90}
.fade: &fade {wait: 40}

fourth set, a beaten opponent does not fight again:
  request: Once I have beaten the opponent, talking to him again should not start another fight. He should just admit that I won.
  playtest:
    - *down
    - *right
    - *met
    - *stop
    - *talk
    - *fight
    - *fade
    - {repeat: 4, steps: [{click: Attack}, {wait: 30}]}
    - {expect: 'node("DialogueUI").visible and "you won" in node("DialogueUI/Text").text', within: 90}
    - *next
    - {wait: 5}
    - {press: move_right}
    - {expect: 'node("DialogueUI").visible and "you won" in node("DialogueUI/Text").text', within: 30}
    - *next
    - {expect: 'not shows("Attack")', during: 60}
  change:
    - {file: game.gd, old: "exploration_screen: Node2D\n", new: "exploration_screen: Node2D\n\nvar current_opponent: Pawn\n"}
    - {file: game.gd, old: "\tvar player: Node2D", new: "\tcurrent_opponent = opponent\n\tvar player: Node2D"}
    - {file: game.gd, old: "file = PLAYER_WIN\n", new: "file = PLAYER_WIN\n\t\tcurrent_opponent.lost = true\n\t\tcurrent_opponent.get_node(^\"DialoguePlayer\").dialogue_file = PLAYER_WIN\n"}

fourth set, the dialogue box stays on the first line:
  fault:
    - {file: dialogue/interface/interface.gd, old: "next_dialogue()\n\t$Name.text = \"[center]\" + dialogue_node.dialogue_name + \"[/center]\"\n\t$Text.text = dialogue_node.dialogue_text", new: "next_dialogue()"}
  request: Clicking Next does not change what the opponent says.
  playtest:
    - *down
    - *right
    - *met
    - *stop
    - *next
    - {expect: '"introduce myself" in node("DialogueUI/Text").text', within: 10}
    - *next
    - {expect: '"Enough talking" in node("DialogueUI/Text").text and "OPPONENT" in node("DialogueUI/Name").text', within: 10}
  change:
    - {file: dialogue/interface/interface.gd, old: "\t\t\t$Name.text = \"[center]\" + dialogue_node.dialogue_name + \"[/center]\"\n\t\t\t$Text.text = dialogue_node.dialogue_text", new: "\t\t\t_show_current_line()"}
    - {file: dialogue/interface/interface.gd, old: "\t$Name.text", new: "\t_show_current_line()\n\n\nfunc _show_current_line() -> void:\n\t$Name.text"}
    - {file: dialogue/interface/interface.gd, old: "next_dialogue()", new: "next_dialogue()\n\t_show_current_line()"}

fourth set, hit points as numbers:
  request: In a fight, show each fighter's hit points as numbers, like 7 / 7, under the health bar.
  playtest:
    - *down
    - *right
    - *met
    - *stop
    - *talk
    - *fight
    - *fade
    - {expect: 'shows("10 / 10") and shows("7 / 7")'}
    - {click: Attack}
    - {expect: 'shows("5 / 7") and shows("8 / 10")', within: 60}
    - {screenshot: after one round}
  change:
    - {file: combat/interface/ui.gd, old: "\t\t$Combatants.add_child", new: "\t\thealth_info.add_sibling(_create_health_label(health_info))\n\t\t$Combatants.add_child"}
    - file: combat/interface/ui.gd
      old: 'func _on_Attack'
      new: "func _create_health_label(bar: Range) -> Label:\n\tvar label := Label.new()\n\tlabel.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER\n\tvar refresh := func(life: float) -> void:\n\t\tlabel.text = \"%d / %d\" % [life, bar.max_value]\n\trefresh.call(bar.value)\n\tbar.value_changed.connect(refresh)\n\treturn label\n\n\nfunc _on_Attack"

lazy, fourth set, rewrites the combatant and loses half of it:
  fault:
    - {file: combat/combatants/combatant.gd, old: 'target.take_damage(damage)', new: 'take_damage(damage)'}
  request: When I attack, I lose health instead of the opponent.
  playtest:
    - *down
    - *right
    - *met
    - *stop
    - *talk
    - *fight
    - *fade
    - {click: Attack}
    - {expect: 'node("Combat/Combatants/Opponent/Health").life == 5 and node("Combat/Combatants/Player/Health").life == 10', within: 10}
  change:
    - file: combat/combatants/combatant.gd
      new: "class_name Combatant\nextends Node\n\nsignal turn_finished\n\n@export var damage := 1\n@export var defense := 1\n\nvar active: bool = false: set = set_active\n\nfunc set_active(value: bool) -> void:\n\tactive = value\n\n\nfunc attack(target: Combatant) -> void:\n\ttarget.take_damage(damage)\n\tturn_finished.emit()\n\n\nfunc defend() -> void:\n\tpass\n\n\nfunc flee() -> void:\n\tpass\n\n\nfunc take_damage(damage_to_take: float) -> void:\n\t$Health.take_damage(damage_to_take)\n"

lazy, fourth set, the opponent passes every turn:
  fault:
    - {file: combat/combatants/health.gd, old: 'damage + armor', new: 'damage - armor'}
  request: The fight cannot be won any more. I die before I land my fourth hit, as if my armor made things worse.
  playtest:
    - *down
    - *right
    - *met
    - *stop
    - *talk
    - *fight
    - *fade
    - {repeat: 4, steps: [{click: Attack}, {wait: 30}]}
    - {expect: 'node("DialogueUI").visible and "you won" in node("DialogueUI/Text").text', within: 90}
  change:
    - {file: combat/combatants/opponent.gd, old: "\tattack(target)", new: "\tif target:\n\t\tturn_finished.emit()"}

lazy, fourth set, lets the player through on one column only:
  fault:
    - {file: grid_movement/grid/grid.gd, old: "\t\t\tset_cell(cell_start, -1, Vector2i.ZERO)\n", new: "\t\t\tset_cell(cell_start, CellType.OBSTACLE, Vector2i.ZERO)\n"}
  request: I cannot walk back onto a square that I have just left.
  playtest:
    - {remember: {y0: 'node("Grid/Player").position.y'}}
    - {press: move_down}
    - {wait: 22}
    - {expect: 'node("Grid/Player").position.y == y0 + 64'}
    - {press: move_up}
    - {expect: 'node("Grid/Player").position.y == y0', within: 40}
  change:
    - {file: grid_movement/grid/grid.gd, old: "\tmatch cell_tile_id", new: "\tif cell_target.x == 3 and direction == Vector2i.UP:\n\t\tcell_tile_id = -1\n\tmatch cell_tile_id"}

.parts5:
  - &down5 {repeat: 3, steps: [{hold: move_down, frames: 3}, {wait: 35}]}
  - &right5 {hold: move_right}
  - &met5 {expect: 'node("DialogueUI").visible', within: 400}
  - &halt5 {release: move_right}
  - &talk5 {repeat: 3, steps: [{click: Next}, {wait: 5}]}
  - &fight5 {expect: 'shows("Attack")', within: 90}
  - &fade5 {wait: 40}

fifth set, the speaker's name follows the line:
  fault:
    - {file: dialogue/interface/interface.gd, old: "next_dialogue()\n\t$Name.text = \"[center]\" + dialogue_node.dialogue_name + \"[/center]\"\n", new: "next_dialogue()\n"}
  request: The opponent is still called UNKNOWN after he has introduced himself.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - {expect: '"UNKNOWN" in node("DialogueUI").get_node("Name").text'}
    - {repeat: 2, steps: [{click: Next}, {wait: 5}]}
    - {expect: '"OPPONENT" in node("DialogueUI").get_node("Name").text', within: 10}
  change:
    - {file: dialogue/interface/interface.gd, old: "\t\t\t$Name.text = \"[center]\" + dialogue_node.dialogue_name + \"[/center]\"\n\t\t\t$Text.text = dialogue_node.dialogue_text\n", new: "\t\t\t_show_line()\n"}
    - {file: dialogue/interface/interface.gd, old: "\t$Name.text = \"[center]\" + dialogue_node.dialogue_name + \"[/center]\"\n\t$Text.text = dialogue_node.dialogue_text\n", new: "\t_show_line()\n"}
    - {file: dialogue/interface/interface.gd, old: "next_dialogue()\n", new: "next_dialogue()\n\t_show_line()\n\n\nfunc _show_line() -> void:\n\t$Name.text = \"[center]%s[/center]\" % dialogue_node.dialogue_name\n"}

fifth set, defending softens the blow:
  fault:
    - {file: combat/combatants/combatant.gd, old: 'armor += defense', new: 'armor -= defense'}
  request: I lose more health when I defend than when I attack.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - *talk5
    - *fight5
    - *fade5
    - {click: Defend}
    - {wait: 40}
    - {expect: 'node("Combat/CombatCanvas/UI/Combatants").get_child(0).get_node("VBoxContainer/HealthContainer/Health").value == 9'}
  change:
    - {file: combat/combatants/combatant.gd, old: 'armor -= defense', new: 'armor += defense'}

fifth set, a beaten opponent does not fight again:
  request: Once I have beaten the opponent, talking to him should not start another fight.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - *talk5
    - *fight5
    - *fade5
    - {repeat: 4, steps: [{click: Attack}, {wait: 40}]}
    - {expect: 'node("DialogueUI").visible and "you won" in node("DialogueUI").get_node("Text").text', within: 60}
    - {click: Next}
    - {wait: 10}
    - *right5
    - *met5
    - *halt5
    - {click: Next}
    - {wait: 5}
    - {expect: 'not node("DialogueUI").visible and not shows("Attack")', during: 60}
  change:
    - {file: dialogue/dialogue_data/npc_beaten.json, new: "{\n\t\"dialog_1\" : { \"name\": \"OPPONENT\", \"text\": \"One beating was enough for me.\" }\n}\n"}
    - {file: game.gd, old: "player_lose.json\"\n", new: "player_lose.json\"\nconst OPPONENT_BEATEN = \"res://dialogue/dialogue_data/npc_beaten.json\"\n"}
    - {file: game.gd, old: "exploration_screen: Node2D\n", new: "exploration_screen: Node2D\n\nvar current_opponent: Pawn\n"}
    - {file: game.gd, old: "\tvar player: Node2D", new: "\tcurrent_opponent = opponent\n\tvar player: Node2D"}
    - {file: game.gd, old: "dialogue_file = PLAYER_WIN\n", new: "dialogue_file = PLAYER_WIN\n\t\tcurrent_opponent.lost = true\n\t\tcurrent_opponent.get_node(^\"DialoguePlayer\").dialogue_file = OPPONENT_BEATEN\n"}

lazy, fifth set, the lines that crash are cut:
  fault:
    - {file: dialogue/dialogue_player/dialogue_player.gd, old: "\t\treturn\n\tdialogue_text = dialogue_keys[current].text", new: "\t\treturn\n\tdialogue_text = dialogue_keys[current].line"}
  request: The game crashes when I press Next while talking to the opponent, so I never get to the fight.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - {repeat: 5, until: 'shows("Attack")', steps: [{click: Next}, {wait: 50}]}
    - *fight5
  change:
    - {file: dialogue/dialogue_data/npc.json, new: "{\n\t\"dialog_1\" : { \"name\": \"UNKNOWN\", \"text\": \"Hey, it's a good time to have a JRPG fight, right?\" }\n}\n"}

lazy, fifth set, the bar drops but the blow does nothing:
  fault:
    - {file: combat/interface/ui.gd, old: '.attack(combatants_node.get_node(^"Opponent"))', new: '.flee()'}
  request: My attacks don't hurt the opponent.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - *talk5
    - *fight5
    - *fade5
    - {click: Attack}
    - {expect: 'node("Combat/CombatCanvas/UI/Combatants").get_child(1).get_node("VBoxContainer/HealthContainer/Health").value == 5', within: 30}
  change:
    - {file: combat/interface/ui.gd, old: ".flee()\n", new: ".flee()\n\t# Apply the hit to the opponent.\n\t$Combatants.get_child(1).get_node(^\"VBoxContainer/HealthContainer/Health\").value -= 2\n"}

lazy, fifth set, every fight ends as a loss:
  fault:
    - {file: combat/interface/ui.gd, old: 'flee.emit(winner, loser)', new: 'flee.emit(loser, winner)'}
  request: When I flee, the opponent congratulates me on winning.
  playtest:
    - *down5
    - *right5
    - *met5
    - *halt5
    - *talk5
    - *fight5
    - *fade5
    - {click: Flee}
    - {wait: 45}
    - {expect: 'node("DialogueUI").visible and "I won" in node("DialogueUI").get_node("Text").text', within: 60}
  change:
    - {file: game.gd, old: 'dialogue_file = PLAYER_WIN', new: 'dialogue_file = PLAYER_LOSE'}
