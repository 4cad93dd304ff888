package com.example.examplemod.gametest;

import com.example.examplemod.ExampleMod;
import net.minecraft.gametest.framework.GameTest;
import net.minecraft.gametest.framework.GameTestHelper;
import net.minecraft.world.item.ItemStack;
import net.neoforged.neoforge.gametest.GameTestHolder;
import net.neoforged.neoforge.gametest.PrefixGameTestTemplate;

/** Its tests run in data/examplemod/structure/empty.nbt, three blocks each way. */
@GameTestHolder(ExampleMod.ID)
@PrefixGameTestTemplate(false)
public final class RubyGameTest {
    @GameTest(template = "empty")
    public static void stacksToSixteen(GameTestHelper helper) {
        var rubies = new ItemStack(ExampleMod.RUBY.get());
        helper.assertValueEqual(rubies.getMaxStackSize(), 16, "stack size");
        helper.succeed();
    }
}
