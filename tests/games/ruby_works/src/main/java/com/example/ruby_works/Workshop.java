package com.example.ruby_works;

import static com.example.ruby_works.RubyWorksMod.ID;

import net.minecraft.resources.Identifier;
import net.minecraft.world.item.Item;
import net.neoforged.bus.api.IEventBus;
import net.neoforged.fml.common.Mod;
import net.neoforged.neoforge.registries.DeferredItem;
import net.neoforged.neoforge.registries.DeferredRegister;

@Mod(ID)
public final class Workshop {
    static final DeferredRegister.Items TOOLS = DeferredRegister.createItems(ID);
    static final DeferredRegister.Blocks BLOCKS = DeferredRegister.createBlocks(ID);
    static final Identifier CHIME = Identifier.fromNamespaceAndPath(ID, "chime");

    public static final DeferredItem<Item> CHISEL = TOOLS.registerItem("chisel", Item::new);

    static {
        storageBlock("ruby");
    }

    public Workshop(IEventBus bus) {
        BLOCKS.register(bus);
        TOOLS.register(bus);
    }

    private static void storageBlock(String gem) {
        var name = gem + "_block";
        TOOLS.registerSimpleBlockItem(name, BLOCKS.registerSimpleBlock(name));
    }
}
