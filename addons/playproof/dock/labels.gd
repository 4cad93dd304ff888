@tool
extends RefCounted
## The server's names, as people read them.

const Words := preload("../locale/words.gd")
const WORKING: Array[String] = [
	"answering", "briefing", "planning", "editing", "verifying", "reviewing", "landing"
]
const ICONS: Dictionary[String, String] = {
	"good": "StatusSuccess", "warn": "StatusWarning", "bad": "StatusError", "accent": "Progress1"
}


static func of(name: String) -> String:
	var known := {
		"answering": Words.t("Answering"),
		"briefing": Words.t("Drafting the brief"),
		"planning": Words.t("Planning"),
		"editing": Words.t("Editing"),
		"verifying": Words.t("Verifying"),
		"reviewing": Words.t("Reviewing"),
		"landing": Words.t("Applying"),
		"awaiting_brief": Words.t("Brief needs confirming"),
		"awaiting_plan": Words.t("Plan needs approval"),
		"awaiting_action": Words.t("Action needs approval"),
		"awaiting_acceptance": Words.t("Change needs a decision"),
		"accepted": Words.t("Ready to collect"),
		"applied": Words.t("Applied"),
		"partly_applied": Words.t("Partly taken back"),
		"taken_back": Words.t("Taken back"),
		"answered": Words.t("Answered"),
		"blocked": Words.t("Blocked"),
		"rejected": Words.t("Rejected"),
		"discarded": Words.t("Discarded"),
		"cancelled": Words.t("Stopped"),
		"passed": Words.t("Passed"),
		"failed": Words.t("Failed"),
		"unverified": Words.t("Unverified"),
		"lint": Words.t("Lint"),
		"build": Words.t("Build"),
		"tests": Words.t("Tests"),
		"playtests": Words.t("Playtests"),
		"autoplay": Words.t("Autoplay"),
	}
	return known.get(name, name)


static func of_tool(name: String) -> String:
	var known := {
		"read": Words.t("Reads"),
		"search": Words.t("Searches for"),
		"lookup": Words.t("Looks up"),
		"edit": Words.t("Edits"),
		"edit_scene": Words.t("Edits"),
		"write": Words.t("Writes"),
		"delete": Words.t("Deletes"),
		"run": Words.t("Runs a command"),
		"verify": Words.t("Checks the game"),
		"game": Words.t("Plays the game"),
		"make_asset": Words.t("Makes an asset"),
		"propose_plan": Words.t("Proposes a plan"),
		"amend_plan": Words.t("Amends the plan"),
		"change_nothing": Words.t("Finds nothing to change"),
		"finish": Words.t("Hands in the change"),
		"submit_review": Words.t("Gives its review"),
	}
	return known.get(name, name.replace("_", " "))


static func tone(name: String) -> String:
	if name in ["applied", "answered", "passed"]:
		return "good"
	if name in ["blocked", "rejected", "failed"]:
		return "bad"
	if name.begins_with("awaiting") or name in ["accepted", "unverified", "partly_applied"]:
		return "warn"
	return "accent" if name in WORKING else "quiet"


static func icon(name: String) -> String:
	return ICONS.get(tone(name), "Stop")


static func usage(used: Dictionary) -> String:
	var text := Words.t("%s in, %s out") % [_count(used["input"]), _count(used["output"])]
	return text + (" · $%.2f" % float(used["cost"]) if used["cost"] and used["requests"] else "")


static func _count(tokens: int) -> String:
	return str(tokens) if tokens < 1000 else "%.1fk" % (tokens / 1000.0)
