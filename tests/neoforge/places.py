"""Where things are in the test mod."""

JAVA = "src/main/java/com/example/ruby_works/"
MAIN, WORKSHOP = f"{JAVA}RubyWorksMod.java", f"{JAVA}Workshop.java"
MANIFEST = "src/main/templates/META-INF/neoforge.mods.toml"
RESOURCES = "src/main/resources/"
ASSETS, DATA = f"{RESOURCES}assets/ruby_works/", f"{RESOURCES}data/ruby_works/"
GENERATED = "src/generated/resources/"
