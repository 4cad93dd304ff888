package com.example.examplemod.gametest;

import com.example.examplemod.ExampleMod;
import net.minecraft.core.registries.Registries;
import net.minecraft.gametest.framework.GameTestHelper;
import net.minecraft.resources.Identifier;
import net.minecraft.world.item.ItemStack;
import net.neoforged.bus.api.SubscribeEvent;
import net.neoforged.fml.common.EventBusSubscriber;
import net.neoforged.neoforge.registries.RegisterEvent;

/** data/examplemod/test_instance/ruby_stacks.json says where and for how long this runs. */
@EventBusSubscriber(modid = ExampleMod.ID)
public final class RubyGameTest {
    @SubscribeEvent
    public static void register(RegisterEvent event) {
        var id = Identifier.fromNamespaceAndPath(ExampleMod.ID, "ruby_stacks");
        event.register(Registries.TEST_FUNCTION, id, () -> RubyGameTest::stacksToSixteen);
    }

    private static void stacksToSixteen(GameTestHelper helper) {
        var rubies = new ItemStack(ExampleMod.RUBY.get());
        helper.assertValueEqual(rubies.getMaxStackSize(), 16, "stack size");
        helper.succeed();
    }
}
