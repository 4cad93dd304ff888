"""What a model is told about mods."""

GUIDE = """\
This is a Minecraft mod for NeoForge, built with Gradle. Read gradle.properties first: it has the \
mod id and the Minecraft version, and the API differs between versions far more than you remember.
- Look a class or member up before you use it ("Item.Properties", "BlockBehaviour#useItemOn"). \
That searches the very sources that this mod is compiled against.
- Since 1.21.2, register with ITEMS.registerItem(name, MyItem::new) or registerSimpleItem, and \
BLOCKS.registerBlock. Properties that you construct yourself have no id, and crash at load.
- An item needs assets/<id>/items/<name>.json (since 1.21.4), models/item/<name>.json, a texture, \
and item.<id>.<name> in lang/en_us.json. A block needs blockstates/<name>.json, a model, \
block.<id>.<name>, an item of its own and data/<id>/loot_table/blocks/<name>.json. A model may \
use a texture of Minecraft's, such as minecraft:item/emerald.
- Data folders are singular: recipe, loot_table, advancement, structure, tags/item, tags/block.
- Resources come from src/main/resources and src/generated/resources. Data generation is not \
run here: when you change a generator, change its output to match.
- net.minecraft.client classes belong only in classes marked with Dist.CLIENT.
"""

GAMETESTS = """\
This project's playtests are GameTests, not YAML. Give their files as `playtests`. They must \
register themselves, as no other file changes before they are tried.

Since Minecraft 1.21.5 a test is two files. src/main/java/<package>/gametest/RubyGameTest.java:

package <package>.gametest;

import net.minecraft.core.registries.BuiltInRegistries;
import net.minecraft.core.registries.Registries;
import net.minecraft.gametest.framework.GameTestHelper;
import net.minecraft.resources.Identifier;
import net.neoforged.bus.api.SubscribeEvent;
import net.neoforged.fml.common.EventBusSubscriber;
import net.neoforged.neoforge.registries.RegisterEvent;

@EventBusSubscriber(modid = "<id>")
public final class RubyGameTest {
    @SubscribeEvent
    public static void register(RegisterEvent event) {
        event.register(Registries.TEST_FUNCTION, \
Identifier.fromNamespaceAndPath("<id>", "ruby"), () -> RubyGameTest::run);
    }

    private static void run(GameTestHelper helper) {
        var ruby = Identifier.fromNamespaceAndPath("<id>", "ruby");
        helper.assertValueEqual(BuiltInRegistries.ITEM.containsKey(ruby), true, "ruby exists");
        helper.succeed();
    }
}

src/main/resources/data/<id>/test_instance/ruby.json:

{"type": "minecraft:function", "function": "<id>:ruby", "environment": "minecraft:default", \
"structure": "minecraft:empty", "max_ticks": 100}

On 1.21.1 it is one class in that folder, with @GameTestHolder("<id>") and \
@PrefixGameTestTemplate(false), whose static methods have @GameTest(template = "<name>"). The \
project must already have data/<id>/structure/<name>.nbt.

Test behaviour: use the item, place the block, let ticks pass. A test that does not compile \
before the change counts as red, but it cannot be edited afterwards, so look up each API that it \
calls and prefer ids to classes that do not exist yet. A compile error or a missing resource \
needs no test: mending it is the proof.
"""
