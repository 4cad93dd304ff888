"""Models, media providers, Codex, MCP servers and skills."""

import shutil

from services.mcp.models import Server
from services.providers.codex import account
from services.providers.codex.server import home
from workers.llm.replay import MODEL, Answer, RecordedModel

SKILL = "---\nname: {}\ndescription: When it rains\n---\nTake a coat.\n"


def case_models(site):
    site.get("/settings/models/", "Not set")
    model = {"action": "save", "provider": "openai", "model": "first", "key": "sk-one"}
    site.post("/settings/models/reviewer/", model, "openai:first", "remove_key")
    price = {"provider": "openai", "model": "first", "input": "1.5", "output": "6"}
    site.post("/settings/prices/", price, "$1.50 input")
    site.patch.setenv("PLAYPROOF_MODEL_PLANNER", "nobody:none")
    site.get("/settings/models/", "cannot be changed here")


def case_allowed_models(site):
    url, name = "/settings/models/default/allowed/", f"openai-compatible:{MODEL}"
    with RecordedModel(lambda _request: Answer("Unused.")) as model:
        for variable, value in model.environment.items():
            site.patch.setenv(variable, value)
        site.patch.setenv("PLAYPROOF_MODEL", "openai-compatible:small")
        site.get(url, MODEL)
        site.post(url, {"models": [MODEL]}, "Allow more models")
    site.get(url, "No answer from", "checked")
    site.page(site.task(model=name), f"<option selected>{name}")


def case_media_providers(site):
    site.patch.setenv("PLAYPROOF_MEDIA_MUSIC", "nobody")
    provider = {"provider": "openai", "key": "sk-one"}
    site.post("/settings/media/image/", provider, "openai:", "Cannot be used", "Not set")
    assert "was dropped" not in site.post("/settings/media/image/", {"provider": "openai"})
    site.post("/settings/media/image/", {"provider": "gemini"}, "so it was dropped")


def case_codex(site):
    url, folder = "/settings/codex/", home()
    site.get(url, "Sign in with ChatGPT")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        state = account.Account(code="ABCD", url="https://example.com", problem="No", email="a@b.c")
        (folder / "account.json").write_text(state.model_dump_json())
        site.get(url, "Waiting for the code")
        (folder / "auth.json").write_text("{}")
        site.get(url, "a@b.c", "Sign Codex out")
    finally:
        shutil.rmtree(folder)
    site.patch.setattr(account, "find_spec", lambda _name: None)
    site.get(url, "Codex is not installed")


def case_mcp_servers(site):
    site.get("/settings/mcp/", "no servers yet")
    site.get(f"{site.url}settings/mcp/", "none to switch on")
    tools = [{"name": name, "description": "Looks."} for name in ("find", "open")]
    Server.objects.create(name="wiki", url="https://example.com/mcp", tools=tools)
    site.get("/settings/mcp/", "2 tools")
    site.get(f"{site.url}settings/mcp/", "find · open")


def case_skills(site):
    site.get("/settings/instructions/", "Private instructions")
    site.get("/settings/skills/", "no skills of your own")
    site.post("/settings/skills/", {"action": "add", "text": SKILL.format("mine")}, "is saved")
    site.get("/settings/skills/mine/", "Delete this skill")
    files = {"coat/SKILL.md": SKILL.format("coat"), "coat/notes.md": "", "bad/SKILL.md": "No"}
    site.commit({f".agents/skills/{path}": text.encode() for path, text in files.items()})
    skills = f"{site.url}settings/skills/"
    site.post(skills, {"action": "off", "name": "coat"}, "Unusable", "Personal")
    site.get(skills, ">Off<", user="viewer")
    site.get(f"{skills}coat/", "notes.md")
    site.get(f"{skills}fix-a-bug/", "Adapt it")
