@tool
extends RefCounted
## The plugin's own translations. They never pass through the project's, nor enter them.

static var _translation: Translation


static func use(language: String) -> void:
	var traditional := ["Hant", "TW", "HK"].any(language.contains)
	var chinese := language.begins_with("zh") and not traditional
	_translation = load("res://addons/playproof/locale/zh_CN.po") if chinese else null


static func t(english: String) -> String:
	var translated: String = _translation.get_message(english) if _translation else &""
	return translated if translated else english
