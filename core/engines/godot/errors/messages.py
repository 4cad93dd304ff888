"""What Godot's error messages mean. Each pattern was seen from the real engine."""

import re

from core.index import queries
from workspace.messages import aside, say, term


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Raised by healthy games too.
NOISE = _any(
    r"ObjectDB instances? (were |was )?leaked",
    r"resources? still in use at exit",
    r"RID allocations? of type .* leaked",
    r"Jolt Physics job system exceeded",
    # Addons take the editor's binary to mean that its debugger is there.
    r"No active debugger",
    # Without a renderer, of a shader that hands TEXTURE to a function.
    r"actions\.custom_samplers\.has",
)

# Says again, without a place, what another message or the list of failed files says.
ECHO = _any(
    r"^Failed loading resource",
    r"^Failed to load script",
    r"^Resource file not found",
    r"^Attempt to open script",
    r"^No loader found for resource",
    r"^Cannot open file",
    r"^Unable to open file",
    r"^Error loading resource",
    r"^Unrecognized UID",
    r"^Shader compilation failed",
    r"^Failed to instantiate an autoload",
    r"^Node .* cannot be created\. A placeholder",
    r"^Node .* was modified from inside an instance",
)

# A script that cannot be compiled because of another file.
DEPENDENCY = _any(
    r"Failed to compile depended scripts",
    r"Could not (parse|find) (global class|singleton|script for class)",
    r"Could not resolve (class|script|super class|external class member|member)",
    r"Could not preload resource (script|file)",
    r"Preload file .* has no resource loaders",
)
UNTYPED = _any(r"Cannot infer the type of", r"isn't a constant expression")

# What running code says when an object is not there, or has lost its script.
ABSENT = _any(
    r"null (value|instance)",
    r"'Nil'",
    r"Nonexistent function",
    r"Method not found",
    r"Invalid (access to|assignment of) property",
    r"Trying to assign value of type",
    r'Parameter ".*" is null',
    r"[Oo]ut of bounds|Invalid access of index",
)

# A check inside the engine that has no words of its own.
ASSERTION = _any(r'Condition ".*" is (true|false)')

# What the parser rejects whatever classes exist.
SYNTAX = _any(
    r"^(Expected (?!.*argument \d)|Unexpected|Unterminated|Unindent|Used (tab|space)|Mixed use)"
)
# What a script that suited an older Godot may get from a later one: the engine has taken one of its
# names, or has changed a method.
ENGINE_CHANGED = _any(
    r"(shadows|hides) a (native|built-in) (class|type)",
    r"original in native class",
    r"overrides a method from native class",
    r"^The function signature doesn't match the parent. Parent signature is ._",
)
UNKNOWN_NAME = _any(
    r"not declared in the current scope",
    r"Could not find (type|base class)",
    r"Cannot get class",
    r"Can't create sub resource",
    r"Identifier not found",
)

PLAINER: dict[str, str] = {
    "Parse error.": say("unparsed-file", "The file cannot be parsed here."),
    "Tokenizer: Unknown character #35: '#'": (
        say("shader-preprocessor", "This preprocessor line failed. Is an included file missing?")
    ),
    "Shader type  not supported in Dummy renderer.": (
        say("shader-type", "The shader does not start with a valid shader_type.")
    ),
}

GRAPHICS_CARD = term("graphics card")
# What the sandbox lacks: (its name, the engine's message or source file, the calls that need it).
LACKS = (
    (
        term("microphone"),
        _any(r"(?i)audio input|input_start|microphone|audio_effect_record"),
        _any(r"get_recording\("),
    ),
    (term("speech voices"), _any(r"(?i)text.to.speech|\btts\b"), _any(r"tts_get_voices")),
    (
        GRAPHICS_CARD,
        _any(r"rendering/dummy/", r"RenderingDevice", r"Viewport Texture must be set"),
        _any(r"_rendering_device\(", r"get_texture\(\)\s*\.get_image\("),
    ),
    (term("display"), _any(r"[Nn]ot supported by this display server"), None),
    (
        term("network"),
        _any(
            r"getaddrinfo",
            r"net_socket",
            r"modules/(upnp|websocket|enet)/",
            r"[Nn]o multiplayer peer|MultiplayerPeer must be connect",
        ),
        None,
    ),
    (term("MIDI device"), _any(r"(?i)alsamidi|MIDI input"), None),
    (term("XR headset"), _any(r"modules/openxr/"), None),
)


def missing_file(name: str, in_other_case: str | None = None) -> str:
    message = queries.missing_file(name)
    if in_other_case:
        message += aside(
            say(
                "other-case-exported",
                "{other} does, and letter case counts in an exported game.",
                other=in_other_case,
            )
        )
    return message


def byte_order_mark() -> str:
    return say(
        "byte-order-mark",
        "The file begins with a byte order mark (BOM), which Godot cannot read here. "
        "Save it as UTF-8 without BOM.",
    )


def unloadable(name: str) -> str:
    return say("unloadable-file", "{name} cannot be loaded.", name=name)


def unknown_uid(uid: str) -> str:
    return say("unknown-uid", "No file has the UID {name}.", name=uid)
