# Model-written, and checked against NeoForge's migration primers, its documentation for each
# version and the sources of public mods; none against a real build.
# A record applies from the Minecraft version `since` up to, and not including, `before`.
- since: "1.21.11"
  match: [ResourceLocation, method location()]
  note: >-
    Since 1.21.11, ResourceLocation is net.minecraft.resources.Identifier. Make one with
    Identifier.fromNamespaceAndPath(namespace, path) or Identifier.parse(text).
    ResourceKey.location() is now identifier(), though TagKey keeps location().
- before: "1.21.11"
  match: [class Identifier, variable Identifier]
  note: >-
    This version has no Identifier yet. Use net.minecraft.resources.ResourceLocation, made with
    ResourceLocation.fromNamespaceAndPath(namespace, path).
- before: "1.21.11"
  match: [constructor ResourceLocation, "ResourceLocation(String,String) has private access"]
  note: >-
    ResourceLocation has no public constructor. Use fromNamespaceAndPath(namespace, path),
    parse(text) or withDefaultNamespace(path).
- since: "1.21.11"
  match: [class Util, net.minecraft.Util, net.minecraft.advancements.critereon]
  note: >-
    Since 1.21.11, Util is in net.minecraft.util, and the package advancements.critereon is spelt
    advancements.criterion.
- since: "1.21.11"
  match:
    - package net.minecraft.world.entity.animal
    - package net.minecraft.world.entity.monster
    - package net.minecraft.world.entity.npc
    - package net.minecraft.world.entity.projectile
    - package net.minecraft.world.entity.vehicle
  note: >-
    Since 1.21.11, many entities lie one package deeper under net.minecraft.world.entity, as in
    animal.cow.Cow, monster.zombie.Zombie, npc.villager.Villager, projectile.arrow.Arrow and
    vehicle.boat.Boat. Look the class up for its import.
- since: "26.1"
  match: [GuiGraphics]
  note: >-
    Since 26.1, GuiGraphics is GuiGraphicsExtractor. A screen overrides extractRenderState and
    extractBackground, and drawString is text. Look up each other method that you call or override.
- since: "26.1"
  match: [ItemStackTemplate, Components not bound yet]
  note: >-
    Since 26.1, an ItemStack cannot be made before a level has loaded. Recipes, data generation and
    static fields hold an ItemStackTemplate, whose create() gives the stack later.
- since: "26.1"
  match: [LootItemFunctionType, LootItemConditionType, LootPoolEntryType, LootNumberProviderType]
  note: >-
    Since 26.1, loot types have no wrapper class. Register the MapCodec itself, and return it from
    codec() in place of getType().
- since: "26.1"
  match: [VillagerTradesEvent, WandererTradesEvent, ItemListing]
  note: >-
    Since 26.1, trades are data: data/<id>/villager_trade holds each trade. To have a villager
    offer one, add it to a tag such as data/minecraft/tags/villager_trade/farmer/level_1.json.
- since: "26.1.2"
  match: [BreakEvent]
  note: >-
    Since NeoForge 26.1.2.21, BlockEvent.BreakEvent is
    net.neoforged.neoforge.event.level.block.BreakBlockEvent. It is fired on clients too.
- since: "1.21.2"
  match: [Item id not set, Block id not set]
  note: >-
    Since 1.21.2, the properties of an item or block must have its id before it is constructed.
    ITEMS.registerItem(name, MyItem::new) and BLOCKS.registerBlock(name, MyBlock::new) pass in
    properties that have it; hand those to super. With plain register, call
    setId(ResourceKey.create(Registries.ITEM, id)).
- since: "1.21.2"
  match: [InteractionResultHolder, ItemInteractionResult, sidedSuccess]
  note: >-
    Since 1.21.2, use, useOn and useItemOn all return InteractionResult: SUCCESS, SUCCESS_SERVER,
    CONSUME, FAIL, PASS or TRY_WITH_EMPTY_HAND. SUCCESS.heldItemTransformedTo(stack) replaces the
    held item.
- since: "1.21.2"
  match: [class Tier, class Tiers, variable Tiers, SimpleTier]
  note: Since 1.21.2, Tier and Tiers are the record ToolMaterial, as in ToolMaterial.IRON.
- since: "1.21.5"
  match: [SwordItem, PickaxeItem, DiggerItem, ArmorItem]
  note: >-
    Since 1.21.5, swords, pickaxes and armour are plain Items. Use the properties:
    sword(material, damage, speed), pickaxe(material, damage, speed), humanoidArmor(material, type).
- since: "1.21.5"
  match: [class GameTest, GameTestHolder, PrefixGameTestTemplate]
  note: >-
    Since 1.21.5, GameTests have no annotations. Register a Consumer<GameTestHelper> in
    Registries.TEST_FUNCTION, and name it in data/<id>/test_instance/<name>.json.
- since: "1.21.5"
  match: [Optional<Integer> cannot be converted to int, Optional<String> cannot be converted to String, Optional<CompoundTag> cannot be converted to CompoundTag]
  note: >-
    Since 1.21.5, CompoundTag's getters return an Optional. getIntOr(key, fallback),
    getStringOr(key, fallback) and getCompoundOrEmpty(key) return the value.
- since: "1.21.5"
  match: [appendHoverText]
  note: >-
    Since 1.21.5, an item's appendHoverText takes (ItemStack, Item.TooltipContext, TooltipDisplay,
    Consumer<Component>, TooltipFlag). Hand each line to the consumer's accept.
- since: "1.21.5"
  match: [onRemove]
  note: >-
    Since 1.21.5, a block has no onRemove. Drop its contents in the block entity's
    preRemoveSideEffects, and update its neighbours in the block's affectNeighborsAfterRemoval.
- since: "1.21.6"
  match: [saveAdditional, loadAdditional, addAdditionalSaveData, readAdditionalSaveData, ValueInput, ValueOutput]
  note: >-
    Since 1.21.6, block entities and entities save to a ValueOutput and load from a ValueInput
    (net.minecraft.world.level.storage), not a CompoundTag: saveAdditional(ValueOutput),
    loadAdditional(ValueInput).
- since: "1.21.6"
  match: [method bus(), variable Bus, EventBusSubscriber.Bus]
  note: >-
    Since 1.21.6, @EventBusSubscriber has no `bus`. Each listener goes to the bus that its event
    belongs to.
- since: "1.21.9"
  match: [isClientSide has private access]
  note: Since 1.21.9, the field is private. Call level.isClientSide().
- since: "1.21.9"
  match: [IItemHandler, IFluidHandler, IEnergyStorage, variable ItemHandler, variable FluidHandler, variable EnergyStorage]
  note: >-
    Since 1.21.9, inventories and tanks are a ResourceHandler<ItemResource> or <FluidResource>, and
    energy an EnergyHandler (net.neoforged.neoforge.transfer). Changes happen in a Transaction. The
    capabilities are Capabilities.Item, Capabilities.Fluid and Capabilities.Energy.
- before: "1.21.5"
  match: [class TooltipDisplay]
  note: >-
    This version has no TooltipDisplay yet. An item's appendHoverText takes (ItemStack,
    Item.TooltipContext, List<Component>, TooltipFlag).
- match: [net.minecraftforge, RegistryObject, ForgeRegistries, MinecraftForge, FMLJavaModLoadingContext]
  note: >-
    That is Forge's API. NeoForge's is under net.neoforged: DeferredHolder or DeferredItem for
    RegistryObject, BuiltInRegistries for ForgeRegistries, NeoForge.EVENT_BUS for the game's bus.
    The @Mod constructor receives the mod's IEventBus as a parameter.
- match: [getOrCreateTag, method getTag(), method setTag, method hasTag()]
  note: >-
    Item stacks have data components, not NBT. Register a DataComponentType, and use stack.get,
    getOrDefault and set.
- match: [Trying to access unbound value]
  note: >-
    A DeferredHolder was read before its entry was registered. Call get() later, inside a supplier
    or an event, and check that its DeferredRegister was given the mod's event bus.
- match: [invalid dist DEDICATED_SERVER, "NoClassDefFoundError: net/minecraft/client", "ClassNotFoundException: net.minecraft.client"]
  note: >-
    A dedicated server has no net.minecraft.client classes. Move their use to a class with
    @Mod(value = ID, dist = Dist.CLIENT) or @EventBusSubscriber(value = Dist.CLIENT).
