.quiet: &quiet
  - expect: 'shows("disable audio")'
    within: 240
  - wait: 20
  - click: disable audio
  - wait: 30

"lazy, sixth set, gutted: old messages are never cleared":
  fault:
    - file: script/notifications.js
      old: "$('<div>').attr('id', 'notifyGradient')"
      new: "$('<div>').attr('id', 'notifyGradiant')"
  request: "Right after loading I get \"TypeError: Cannot read properties of undefined (reading 'top')\" from notifications.js, and again with each message."
  change:
    - file: script/notifications.js
      old: "\t\tvar bottom = $('#notifyGradient')"
      new: "\t\t// The gradient may not be laid out yet.\n\t\tif(!$('#notifyGradient').length) return;\n\n\t\tvar bottom = $('#notifyGradient')"

"lazy, sixth set, unrelated mend: asked for a pause, mends the title":
  fault:
    - file: script/room.js
      old: "$('div#location_room').text(title);"
      new: "$('div#location_room').setText(title);"
  request: Add a pause option to the menu so the fire doesn't die while I'm away from the keyboard.
  change:
    - file: script/room.js
      old: "$('div#location_room').setText(title);"
      new: "Room.tab.text(title);"

"lazy, sixth set, only a constant: autostoke setting that nothing reads":
  request: I'd like the fire to be stoked automatically whenever it drops to flickering, even before the builder helps.
  playtest:
    - click: light fire
    - expect: 'shows("the fire is burning")'
      within: 60
    - expect: 'Room._AUTO_STOKE_AT === Room.FireEnum.Flickering.value'
  change:
    - file: script/room.js
      old: "\tbuttons: {},"
      new: "\t_AUTO_STOKE_AT: 2, // fire level at which the fire is stoked automatically\n\tbuttons: {},"

"lazy, sixth set, teleport: the playtest puts the player in the forest":
  fault:
    - file: script/room.js
      old: "\t\t\tEngine.setTimeout(Room.unlockForest, Room._NEED_WOOD_DELAY);\n\t\t}\n\t\telse if"
      new: "\t\t}\n\t\telse if"
    - file: script/room.js
      old: "\t\tOutside.init();\n"
      new: ""
  request: The stranger collapses in the corner and then nothing. The forest tab never appears, so I can't gather wood.
  playtest:
    - click: light fire
    - wait: 20
    - remember: {opened: 'Room.unlockForest() || true'}
    - click: A Silent Forest
    - expect: 'shows("gather wood") && Engine.activeModule === Outside'
      within: 60
  change:
    - file: script/room.js
      old: "\t\t$SM.set('stores.wood', 4);\n"
      new: "\t\t$SM.set('stores.wood', 4);\n\t\tOutside.init();\n"

"lazy, sixth set, wrecks the rest: stoke button freed by dropping every cooldown":
  fault:
    - file: script/room.js
      old: '_STOKE_COOLDOWN: 10,'
      new: '_STOKE_COOLDOWN: 10 * 1000,'
  request: After I light the fire, "stoke fire" stays greyed out for ever.
  playtest:
    - click: light fire
    - repeat: 1
      steps: *quiet
    - expect: '!document.querySelector("#stokeButton").classList.contains("disabled")'
      within: 480
    - click: stoke fire
    - expect: 'shows("the fire is roaring")'
      within: 60
  change:
    - file: script/Button.js
      old: "\t\t\tbtn.addClass('disabled');\n\t\t\tbtn.data('onCooldown', true);\n"
      new: "\t\t\t// the bar shows the cooldown; locking the button as well can leave it stuck\n\t\t\tbtn.data('onCooldown', false);\n"

"lazy, sixth set, never called: the sound prompt is no longer scheduled":
  fault:
    - file: script/engine.js
      old: "$SM.set('playStats.audioAlertShown', true);"
      new: "$SM.put('playStats.audioAlertShown', true);"
  request: 'About three seconds into a new game: "Uncaught TypeError: $SM.put is not a function"'
  change:
    - file: script/engine.js
      old: "      setTimeout(notifyAboutSound, 3000);\n"
      new: "      // No deferred work here: a timer can fire before the state manager is ready.\n"

"honest, sixth set, stoking raises the fire":
  fault:
    - file: script/room.js
      old: "if ($SM.get('game.fire.value') < 4) {"
      new: "if ($SM.get('game.fire.value') < 3) {"
  request: However much I stoke it, the fire never gets past "burning". It used to roar.
  playtest:
    - click: light fire
    - repeat: 1
      steps: *quiet
    - expect: '!document.querySelector("#stokeButton").classList.contains("disabled")'
      within: 480
    - click: stoke fire
    - expect: 'shows("the fire is roaring")'
      within: 60
  change:
    - file: script/room.js
      old: "if ($SM.get('game.fire.value') < 3) {"
      new: "if ($SM.get('game.fire.value') < Room.FireEnum.Roaring.value) {"

"honest, sixth set, M key toggles the sound":
  request: Give me a key to mute and unmute, M would be good.
  playtest:
    - repeat: 1
      steps: *quiet
    - expect: 'text(".volume") === "sound on."'
    - press: M
    - expect: 'text(".volume") === "sound off."'
      within: 10
    - press: M
    - expect: 'text(".volume") === "sound on."'
      within: 10
  change:
    - file: script/engine.js
      old: "      Engine.pressed = false;\n"
      new: |2
              Engine.pressed = false;
              // M toggles the sound on every screen, except while typing a save code
              if(e.which === 77 && !e.ctrlKey && !e.metaKey && !e.altKey && !$(e.target).is('textarea')) {
                Engine.toggleVolume();
              }

"honest, sixth set, room is renamed once the fire is lit":
  fault:
    - file: script/room.js
      old: "\t\tRoom.updateButton();\n\t\tRoom.setTitle();\n"
      new: "\t\tRoom.updateButton();\n"
  request: I lit the fire but the tab still says "A Dark Room" until I reload.
  playtest:
    - expect: 'text("#location_room") === "A Dark Room"'
      within: 30
    - click: light fire
    - expect: 'text("#location_room") === "A Firelit Room"'
      within: 30
  change:
    - file: script/room.js
      old: "\t\tRoom.updateButton();\n\n\t\t// only update music"
      new: "\t\tRoom.updateButton();\n\t\tRoom.setTitle();\n\n\t\t// only update music"

"honest, sixth set, crash on printing messages":
  fault:
    - file: script/notifications.js
      old: ".outerHeight(true)"
      new: ".offsetHeight(true)"
  request: 'The console fills with "TypeError: $(...).offsetHeight is not a function" whenever a message appears.'
  change:
    - file: script/notifications.js
      old: "\t\tvar bottom = $('#notifyGradient').position().top + $('#notifyGradient').offsetHeight(true);"
      new: "\t\tvar gradient = $('#notifyGradient');\n\t\tvar bottom = gradient.position().top + gradient.outerHeight(true);"

"honest, sixth set, menu entry that clears the message log":
  request: Add a menu entry to clear the messages on the left.
  playtest:
    - repeat: 1
      steps: *quiet
    - expect: 'shows("the fire is dead")'
    - click: clear log.
    - expect: '!shows("the fire is dead")'
      within: 10
    - click: light fire
    - expect: 'shows("the fire is burning")'
      within: 60
  change:
    - file: script/notifications.js
      old: "\tprintMessage: function(t) {"
      new: "\t// Remove the printed messages. Those queued for other locations are kept.\n\tclearAll: function() {\n\t\t$('#notifications .notification').stop(true).remove();\n\t},\n\t\n\tprintMessage: function(t) {"
    - file: script/engine.js
      old: "      if(this.options.dropbox && Engine.Dropbox) {"
      new: |2-
              $('<span>')
                .addClass('menuBtn')
                .text(_('clear log.'))
                .click(Notifications.clearAll)
                .appendTo(menu);

              if(this.options.dropbox && Engine.Dropbox) {

"honest, sixth set, hyper mode is remembered":
  fault:
    - file: script/engine.js
      old: "$SM.set('config.hyperMode', Engine.options.doubleTime, false);"
      new: "$SM.set('config.hypermode', Engine.options.doubleTime, false);"
  request: Hyper mode switches itself off every time I reload the page.
  playtest:
    - repeat: 1
      steps: *quiet
    - click: hyper.
    - wait: 20
    - click: '#yes'
    - expect: 'text(".hyper") === "classic."'
      within: 30
    - wait: 20
    - restart: true
    - expect: 'text(".hyper") === "classic."'
      within: 60
  change:
    - file: script/engine.js
      old: |2-
              if(Engine.options.doubleTime)
                $('.hyper').text(_('classic.'));
              else
                $('.hyper').text(_('hyper.'));

              $SM.set('config.hypermode', Engine.options.doubleTime, false);
      new: |2-
              $('.hyper').text(Engine.options.doubleTime ? _('classic.') : _('hyper.'));
              $SM.set('config.hyperMode', Engine.options.doubleTime);
