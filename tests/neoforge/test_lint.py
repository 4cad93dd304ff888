"""What a green Gradle build hides."""

import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.engines import detect
from core.engines.neoforge.gametests import declared
from core.engines.neoforge.mod import mod_of
from core.engines.starters import starter_files
from core.judge.comparison import compare
from core.judge.verifier import Verifier
from tests.godot.edits import written
from tests.neoforge.places import ASSETS, DATA, GENERATED, JAVA, MAIN, MANIFEST, RESOURCES, WORKSHOP
from tests.neoforge.repository import ENGINE
from tests.trees import contents, make_tree
from workspace.errors import BadInput

SHAPED = f"{GENERATED}data/ruby_works/recipe/ruby_block.json"
TAG = f"{GENERATED}data/minecraft/tags/block/mineable/pickaxe.json"
LOOT = f"{GENERATED}data/ruby_works/loot_table/blocks/ruby_block.json"
STATES = f"{GENERATED}assets/ruby_works/blockstates/ruby_block.json"
CHISEL = 'TOOLS.registerItem("chisel", Item::new)'
OLD_VERSION = {"gradle.properties": ("26.1.2\nneo_version=26.1.2.84", "1.21.1\nneo_version=21.1.4")}
MIXINS = {MANIFEST: ("[[mods]]", '[[mixins]]\nconfig = "works.mixins.json"\n[[mods]]')}
CLIENT_CALL = "net.minecraft.client.Minecraft.getInstance();"
SOUNDS = """package com.example.ruby_works;
class Sounds {
    static final DeferredRegister<SoundEvent> ALL =
        DeferredRegister.create(Registries.SOUND_EVENT, RubyWorksMod.ID);
    static final Object GONG = ALL.register("gong", SoundEvent::createVariableRangeEvent);
}"""


def verdict(tree):
    return Verifier(ENGINE, owner="tests", cache=None).verify(tree, only=["lint"])


def said(tree, severity):
    found = verdict(tree).findings
    assert all(each.code for each in found)
    return [f"{each.place}: {each.message}" for each in found if each.severity == severity]


def in_constructor(code):
    return {WORKSHOP: ("BLOCKS.register(bus);", f"BLOCKS.register(bus); {code}")}


@pytest.mark.parametrize("name", ["Ruby Works", "矿石", "3 Élans", "class", 'a "$b\\', "x" * 200])
def test_the_starter_is_clean_under_any_name(name):
    tree = make_tree(starter_files("neoforge", name))
    assert detect(tree) == (ENGINE, "")
    assert verdict(tree).findings == []
    assert "1 item" in verdict(tree).checks[0].note
    assert tree.read("gradle.properties").isascii()


def test_the_starter_for_1_21_1_is_clean_by_that_versions_rules():
    tree = make_tree(starter_files("neoforge", "Ruby Works", "mod-1.21.1"))
    assert verdict(tree).findings == []
    assert verdict(tree).checks[0].note.startswith("Minecraft 1.21.1: 1 item")
    assert [test.name for test in declared(mod_of(tree))] == ["RubyGameTest.stacksToSixteen"]
    assert f"{DATA}structure/empty.nbt" in tree
    assert "openjdk-21-jdk-headless" in ENGINE.recipe(tree).packages
    assert "JavaLanguageVersion.of(21)" in tree.text("build.gradle")


@pytest.mark.parametrize(
    ("loader", "files"),
    [
        ("Fabric", {"src/main/resources/fabric.mod.json": "{}"}),
        ("Fabric", {"build.gradle": "plugins { id 'fabric-loom' version '1.9' }"}),
        ("Forge", {"gems/src/main/resources/META-INF/mods.toml": ""}),
        ("Quilt", {"src/main/resources/quilt.mod.json": "{}"}),
    ],
)
def test_another_loaders_mod_is_told_that_it_is_one(loader, files):
    with pytest.raises(BadInput, match=f"This is a {loader} mod"):
        detect(make_tree({"build.gradle": ""} | files))


def test_a_sound_mod_is_linted_and_no_more(mod):
    result = verdict(mod)
    assert (result.findings, result.extent) == ([], "linted")
    assert result.checks[0].note.startswith("Minecraft 26.1.2: 3 items, 1 block")


def test_a_mod_saved_on_windows_in_a_folder_gives_the_same_result(mod):
    broken = written(mod, {f"{ASSETS}items/chisel.json": None})
    saved = {
        f"My Mod/{path}": data
        if path.endswith(".png")
        else codecs.BOM_UTF8 * path.endswith((".json", ".java")) + data.replace(b"\n", b"\r\n")
        for path, data in contents(broken).items()
    }
    assert detect(make_tree(saved)) == (ENGINE, "My Mod")
    assert said(make_tree(saved).subtree("My Mod"), "error") == said(broken, "error") != []


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (
            {f"{ASSETS}items/chisel.json": None},
            "Workshop.java:18: The item ruby_works:chisel needs",
        ),
        ({f"{ASSETS}models/item/ruby.json": None}, 'ruby.json:4: "ruby_works:item/ruby" needs'),
        ({f"{ASSETS}textures/item/ruby.png": None}, "textures/item/ruby.png, which does not"),
        ({f"{ASSETS}textures/item/ruby.png": "GIF89a"}, "not a PNG"),
        ({f"{ASSETS}items/ruby.json": '{"parent": "item/generated"}'}, "needs a model with a type"),
        ({f"{ASSETS}models/item/ruby.json": '{"parent": "ruby_works:item/ruby"}'}, "own ancestor"),
        ({f"{ASSETS}items/Ruby.json": "{}"}, "a path may hold only"),
        ({f"{ASSETS}lang/en_us.json": (".chisel", ".chissel")}, '"item.ruby_works.chisel"'),
        ({f"{ASSETS}lang/en_us.json": ('"block.', '"tile.')}, '"block.ruby_works.ruby_block"'),
        (
            {f"{ASSETS}lang/en_us.json": ('of Ruby"', 'of Ruby",')},
            "en_us.json:5: This is not valid",
        ),
        ({f"{ASSETS}sounds.json": ("minecraft:note", "ruby_works:note")}, "note/bell.ogg"),
        ({f"{JAVA}Sounds.java": SOUNDS}, "ruby_works:gong is silent"),
        ({STATES: None}, "Workshop.java:21: The block ruby_works:ruby_block needs assets"),
        ({STATES: ("block/ruby_block", "block/ruby")}, "models/block/ruby.json"),
        ({LOOT: None}, "it drops nothing"),
        ({LOOT: (":ruby_block", ":rubies")}, 'No item "ruby_works:rubies"'),
        ({TAG: (":ruby_block", ":chisel")}, 'No block "ruby_works:chisel"'),
        ({TAG: ("ruby_works:ruby_block", "#ruby_works:gems")}, "tags/block/gems.json"),
        ({f"{DATA}recipes/gem.json": "{}"}, "Move this file to recipe/."),
        ({f"{DATA}tags/items/gems.json": '{"values": []}'}, "Move this file to tags/item/."),
        ({SHAPED: ('"ruby_works:ruby"', '{"item": "ruby_works:ruby"}')}, "ingredient is a string"),
        ({SHAPED: ('"id"', '"item"')}, 'names its item with "id"'),
        ({SHAPED: ('"RR",', '"RX",')}, 'uses "X"'),
        ({SHAPED: ('"RR",', '"R",')}, "equally long"),
        ({f"{DATA}test_instance/ruby_stacks.json": ("max_ticks", "ticks")}, 'needs "max_ticks"'),
        ({MAIN: ('"ruby_works"', '"rubyworks"')}, '@Mod says "rubyworks"'),
        ({"gradle.properties": ("=ruby_works", "=Ruby-Works")}, 'modId "Ruby-Works" must be'),
        ({MANIFEST: None}, "There is no META-INF/neoforge.mods.toml"),
        ({MANIFEST: ("license =", "licence =")}, '"license" is missing'),
        ({MANIFEST: ('"${mod_version}"', "1.0.0")}, "neoforge.mods.toml:5: This is not valid TOML"),
        ({MANIFEST: ('"required"', '"needed"')}, 'type="needed" must be one of'),
        (MIXINS, "works.mixins.json is named here"),
        (
            {**MIXINS, f"{RESOURCES}works.mixins.json": '{"package": "a", "client": ["Gone"]}'},
            "There is no mixin class a.Gone.",
        ),
        (
            {WORKSHOP: (CHISEL, 'TOOLS.register("chisel", () -> new Item(new Item.Properties()))')},
            '"Item id not set"',
        ),
        ({WORKSHOP: ('"chisel"', '"ruby"')}, "ruby_works:ruby is registered twice"),
        (in_constructor(CLIENT_CALL), "Workshop.java:25: Minecraft exists only on a client"),
    ],
)
def test_a_fault_is_an_error_with_its_place(mod, edits, expected):
    assert expected in "\n".join(said(written(mod, edits), "error"))


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (in_constructor('if (bus == null) TOOLS.registerSimpleItem("maybe");'), "maybe needs"),
        (in_constructor(f"bus.addListener(event -> {{ {CLIENT_CALL} }});"), "if it gets here"),
        ({f"{ASSETS}models/item/spare.json": '{"parent": "ruby_works:gone"}'}, "gone.json"),
        ({f"{ASSETS}models/item/ruby.json": ("ruby_works:item", "item")}, "has no namespace"),
        (
            {**in_constructor("Helpers.add(BLOCKS);"), TAG: (":ruby_block", ":ruby_blok")},
            'no sign of the block "ruby_works:ruby_blok"',
        ),
        ({TAG: ('"values"', '// Stone.\n"values"')}, "not strict JSON"),
        ({MANIFEST: ("[${minecraft_version}]", "[1.21,1.22)")}, "asks for [1.21,1.22)"),
        ({MANIFEST: ("mod_name", "mod_title")}, "${mod_title} has no value"),
        (
            {SHAPED: ('"key"', '"neoforge:conditions": [], "ingredient": "ruby_works:x", "key"')},
            'No item "ruby_works:x"',
        ),
    ],
)
def test_what_is_doubtful_only_warns(mod, edits, expected):
    tree = written(mod, edits)
    assert said(tree, "error") == []
    assert expected in "\n".join(said(tree, "warning"))


@pytest.mark.parametrize(
    "edits",
    [
        {
            **in_constructor('for (var c : COLOURS) TOOLS.registerSimpleItem(c + "_dye");'),
            f"{DATA}tags/item/dyes.json": '{"values": ["ruby_works:red_dye"]}',
            f"{ASSETS}models/item/red_dye.json": "{}",
        },
        {
            **in_constructor("Helpers.addTools(TOOLS);"),
            f"{DATA}tags/item/tools.json": '{"values": ["ruby_works:saw"]}',
            f"{ASSETS}models/item/saw.json": "{}",
        },
        {TAG: '{"values": [{"id": "ruby_works:later", "required": false}, "other:ore"]}'},
        {
            WORKSHOP: (
                CHISEL,
                'TOOLS.register("chisel", k -> new Item(new Item.Properties().setId(k)))',
            )
        },
        {
            WORKSHOP: (
                "registerSimpleBlock(name)",
                "registerSimpleBlock(name, p -> p.noLootTable())",
            ),
            LOOT: None,
        },
        in_constructor('/* TOOLS.registerSimpleItem("old"); */'),
        in_constructor(f"if (FMLEnvironment.getDist() == Dist.CLIENT) {CLIENT_CALL}"),
    ],
)
def test_what_is_sound_or_unknowable_is_left_alone(mod, edits):
    assert verdict(written(mod, edits)).findings == []


def test_generated_resources_that_are_not_committed_are_not_certainly_missing(mod):
    absent = dict.fromkeys(path for path in mod.files if path.startswith(GENERATED))
    tree = written(mod, {**absent, f"{JAVA}Data.java": "class Data { GatherDataEvent event; }"})
    assert said(tree, "error") == []
    assert "blockstates/ruby_block.json" in "\n".join(said(tree, "warning"))


def test_a_manifest_that_the_build_script_copies_in_is_followed(mod):
    copied = "exclude '**/*.psd'\nfrom 'src/main/neoforge.mods.toml'\nexclude '**/.cache'"
    moved = {"src/main/neoforge.mods.toml": mod.text(MANIFEST), MANIFEST: None}
    tree = written(mod, {**moved, "build.gradle": ("from 'src/main/templates'", copied)})
    assert verdict(tree).findings == []


def test_moving_a_recipe_into_place_is_proof_and_deleting_it_is_not(mod):
    right, wrong = f"{DATA}recipe/ruby.json", f"{DATA}recipes/ruby.json"
    base = written(mod, {right: None, wrong: mod.read(right)})
    deleted = written(base, {wrong: None})
    assert compare(verdict(base), verdict(mod), base, mod, ENGINE).mended
    assert not compare(verdict(base), verdict(deleted), base, deleted, ENGINE).mended


def test_1_21_1_has_its_own_rules(mod):
    bare = 'TOOLS.register("chisel", () -> new Item(new Item.Properties()))'
    edits = {f"{ASSETS}items/chisel.json": None, WORKSHOP: (CHISEL, bare)}
    errors = "\n".join(said(written(mod, OLD_VERSION | edits), "error"))
    assert "chisel" not in errors
    assert "id not set" not in errors
    assert "models/item/ruby_block.json" in errors
    assert 'write {"item": "ruby_works:ruby"}' in errors
    assert '"modLoader" is missing' in errors
    assert "openjdk-21-jdk-headless" in ENGINE.recipe(written(mod, OLD_VERSION)).packages


KEYS = st.sampled_from(
    [
        *("type", "model", "variants", "multipart", "textures", "parent", "values", "id", "key"),
        *("pattern", "result", "ingredients", "pools", "sounds", "name", "item", "tag", "apply"),
    ]
)
WORDS = st.sampled_from(["crafting_shaped", "model", "item", "ruby_works:ruby", "#", ""])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=5))
def test_any_json_gives_a_verdict(mod, value):
    paths = (path for path in mod.files if path.endswith(".json"))
    assert verdict(written(mod, dict.fromkeys(paths, json.dumps(value)))).status == "failed"


CRATES = """package com.example.ruby_works;
class Crates {
    static final DeferredRegister.Blocks ALL = DeferredRegister.createBlocks(RubyWorksMod.ID);
    static final DeferredBlock<Crate> OAK = ALL.registerBlock("oak", Crate::new);
    static final DeferredBlock<Crate> ELM = ALL.registerBlock("elm", Tall::new);
    static final Supplier<BlockEntityType<Store>> STORE = TYPES.register("store", () -> %s);
    static class Crate extends Block implements EntityBlock {
        public BlockEntity newBlockEntity(BlockPos at, BlockState state) { %s }
    }
    static class Tall extends Crate {}
    static class Store extends BlockEntity {
        Store(BlockPos at, BlockState state) { super(STORE.get(), at, state); }
    }
}"""
ONLY_OAK, NEW_STORE = "new BlockEntityType<>(Store::new, OAK.get())", "return new Store(at, state);"


@pytest.mark.parametrize(
    ("entity_type", "factory", "is_left_out"),
    [
        (ONLY_OAK, NEW_STORE, True),
        (ONLY_OAK, "return STORE.get().create(at, state);", True),
        ("BlockEntityType.Builder.of(Store::new, Crates.OAK.get()).build(null)", NEW_STORE, True),
        ("new BlockEntityType<>(Store::new, Set.of(OAK.value()), false)", NEW_STORE, True),
        ("new BlockEntityType<>(Store::new, OAK.get(), ELM.get())", NEW_STORE, False),
        ("new BlockEntityType<>(Store::new, everyCrate())", NEW_STORE, False),
        (ONLY_OAK, f"{NEW_STORE} }} boolean isValidBlockState() {{", False),
        (ONLY_OAK, f"if (isTall()) return null; {NEW_STORE}", False),
        (ONLY_OAK, f"{NEW_STORE} }} void add(BlockEntityTypeAddBlocksEvent event) {{", False),
    ],
)
def test_a_block_that_its_entitys_type_does_not_list(mod, entity_type, factory, is_left_out):
    tree = written(mod, {f"{JAVA}Crates.java": CRATES % (entity_type, factory)})
    found = [each for each in verdict(tree).errors if each.code == "block-not-in-entity-type"]
    assert [(each.line, "ruby_works:elm" in each.message) for each in found] == [
        (5, True)
    ] * is_left_out


@pytest.mark.parametrize(
    ("versions", "codes"),
    [
        ("${mc}\nneo_version=${nf}\nmc=26.1.2\nnf=${mc}.84", []),
        ("26.1.2\nneo_version=${elsewhere}", []),
        ("26.1.2\nneo_version=${neo_version}${neo_version}", []),
        ("26.1.2\nneo_version=${nf}\nnf=26.1.2.83", ["excluded-version"]),
    ],
)
def test_a_property_may_name_other_properties(mod, versions, codes):
    properties = {"gradle.properties": ("26.1.2\nneo_version=26.1.2.84", versions)}
    tree = written(mod, properties | {MANIFEST: ("${neo_version}", "26.1.2.84")})
    assert [each.code for each in verdict(tree).findings] == codes
