import base64
import io

from PIL import Image

from services.tasks import requests
from tests.scripted_model import call, say

GIVE_UP = [say("I am stuck.")] * 3


def plan(*files):
    return call("propose_plan", summary="Do it.", files=files, unproven="Nothing to play.")


def ask(user, project, request="How high is a jump?", **more):
    return requests.create_task(user, project.id, "ask", request, **more)


def fix(user, project, approval="auto", **more):
    return requests.create_task(user, project.id, "fix", "Mend it.", approval, **more)


def results(model, number=-1):
    messages = model.requests[number]["messages"]
    return [message["content"] for message in messages if message["role"] == "tool"]


def parts(model, number=-1):
    for message in model.requests[number]["messages"]:
        content = message.get("content") or ""
        yield from [{"text": content}] if isinstance(content, str) else content


def words(model, number=-1):
    return "\n".join(part.get("text", "") for part in parts(model, number))


def seen(model, number=-1):
    """The images in a request."""
    urls = [part["image_url"]["url"] for part in parts(model, number) if "image_url" in part]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def picture(size=(800, 600), colour="blue", format="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()
