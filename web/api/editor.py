"""What the editor plugin needs beside the other routes. It is thin, so the rules stay here."""

from django.http import HttpResponseBase
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.editor import pairing, playing, projects, requests
from services.projects.snapshots import snapshot_for
from services.projects.verifications import hunt_in_snapshot
from web.api.base import Endpoint, Id
from web.api.folders import BLOBS, ChangesSerializer, Offer, Sent, file_change
from web.api.parsers import JsonParser
from web.api.task_shapes import texts
from web.api.verifications import VerificationSerializer
from web.downloads import download
from web.links import link
from web.sockets.protocol import PROTOCOLS
from workspace.git.objects import MAX_FILES

LONGEST_HUNT = 3600
tagged = extend_schema(tags=["editor"])


def verbatim(**options: object) -> serializers.CharField:
    return serializers.CharField(trim_whitespace=False, allow_blank=True, **options)  # type: ignore[arg-type]


class NewPairing(serializers.Serializer):
    name = serializers.CharField(help_text="Of the game.")


class PairingSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="For the person to type at `url`.")
    url = serializers.URLField()
    secret = serializers.CharField(help_text="To collect the token with.")


class PairingSecret(serializers.Serializer):
    secret = serializers.CharField()


class PairedSerializer(serializers.Serializer):
    token = serializers.CharField(allow_null=True, help_text="Null until the code is confirmed.")
    project = serializers.IntegerField(allow_null=True)


class EditorSerializer(serializers.Serializer):
    name = serializers.CharField()
    user = serializers.CharField()
    empty = serializers.BooleanField(help_text="Made by pairing, and still waiting for its game.")
    allow_auto_approval = serializers.BooleanField()
    models = texts()
    efforts = texts()
    protocols = texts()
    model_problem = serializers.CharField(help_text="What keeps tasks from running, if anything.")
    providers = serializers.DictField(child=serializers.CharField(), help_text="Titles, by name.")
    image_providers = serializers.DictField(child=serializers.CharField())


class Names(serializers.Serializer):
    paths = serializers.ListField(child=verbatim(max_length=4096), max_length=5 * MAX_FILES)
    rules = serializers.DictField(
        child=verbatim(), default=dict, help_text="The text of each .gitignore and playproof.yaml."
    )
    root = verbatim(default="", max_length=1024, help_text="The game's folder in its checkout.")  # type: ignore[assignment]


class ChosenSerializer(serializers.Serializer):
    paths = texts()
    passwords = serializers.DictField(
        child=serializers.CharField(),
        help_text="By path, a pattern whose matches are sent as their first group and `mask`.",
    )
    mask = serializers.CharField()


class PlaytestText(serializers.Serializer):
    text = serializers.CharField(trim_whitespace=False, help_text="YAML, or JSON.")
    name = serializers.CharField(default="The playtest", max_length=200, help_text="For messages.")
    config = verbatim(default="", help_text="The text of the game's playproof.yaml.")


class PlaytestSerializer(serializers.Serializer):
    yaml = serializers.CharField()
    scene = serializers.CharField(allow_null=True)
    seed = serializers.IntegerField()
    fps = serializers.IntegerField()
    files = serializers.DictField(child=serializers.CharField())
    steps = serializers.ListField(child=serializers.DictField(), help_text="For the probe.")
    lines = texts()
    numbers = texts()


class WantedPlay(serializers.Serializer):
    snapshot = serializers.CharField(default="")
    task = Id(default=None, allow_null=True, help_text="Play this task's work, not a snapshot.")
    path = serializers.CharField(default="", allow_blank=True, help_text="Of a playtest.")
    text = verbatim(default="", help_text="A playtest. With neither, the game merely starts.")


class PlaySerializer(PlaytestSerializer):
    yaml = None  # type: ignore[assignment]
    seeds_itself = serializers.BooleanField()
    locale = serializers.CharField()
    always = texts()
    scripts = serializers.DictField(
        child=serializers.CharField(), help_text="By path, what runs in place of the game's own."
    )
    ending = serializers.CharField(help_text="Why reaching the last step is no pass, if so.")


class OutcomeSerializer(serializers.Serializer):
    problem = serializers.CharField(help_text="Empty if it passed.")


class FolderHunt(Offer):
    seconds = serializers.IntegerField(
        min_value=1, max_value=LONGEST_HUNT, default=600, help_text="Game-seconds."
    )


class Turn(Offer):
    back = serializers.BooleanField(default=True, help_text="False puts the change in again.")


class Held(serializers.Serializer):
    have = serializers.ListField(child=serializers.CharField(), default=list, max_length=MAX_FILES)


class CandidateFilesSerializer(serializers.Serializer):
    files = serializers.DictField(child=serializers.CharField(), help_text="Blob ids, by path.")
    blobs = serializers.DictField(child=serializers.CharField(), help_text="In base64, by id.")


class Open(Endpoint):
    """For an editor that has no token yet."""

    authentication_classes = []
    permission_classes = []
    parser_classes = [JsonParser]


@tagged
class Pairings(Open):
    @extend_schema(summary="Ask for a code", request=NewPairing, responses={201: PairingSerializer})
    def post(self, request: Request) -> Response:
        address = request.META.get("REMOTE_ADDR", "")
        begun, secret = pairing.begin(self.body(NewPairing)["name"], address)
        shown = {"code": begun.shown_code, "url": link(request, reverse("pair")), "secret": secret}
        return self.show(PairingSerializer, shown, 201)


@tagged
class PairingToken(Open):
    @extend_schema(summary="Collect the token", request=PairingSecret, responses=PairedSerializer)
    def post(self, request: Request) -> Response:
        token, project = pairing.collect(self.body(PairingSecret)["secret"]) or (None, None)
        return self.show(PairedSerializer, {"token": token, "project": project and project.id})


@tagged
class Choices(Endpoint):
    @extend_schema(summary="Read what an editor can offer", responses=EditorSerializer)
    def get(self, request: Request, id: int) -> Response:
        choices = requests.choices(self.user, id) | {"protocols": PROTOCOLS}
        return self.show(EditorSerializer, choices)


@tagged
class FirstRevision(Endpoint):
    @extend_schema(summary="Give an empty project its game", request=Sent, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        body = self.body(Sent)
        projects.fill(self.user, id, body["snapshot"], body["folder"])
        return Response(status=204)


@tagged
class Selection(Endpoint):
    parser_classes = [JsonParser]

    @extend_schema(summary="Ask which files to send", request=Names, responses=ChosenSerializer)
    def post(self, request: Request, id: int) -> Response:
        shown = requests.files_to_send(self.user, id, **self.body(Names))
        return self.show(ChosenSerializer, shown)


@tagged
class Playtests(Endpoint):
    @extend_schema(summary="Parse a playtest", request=PlaytestText, responses=PlaytestSerializer)
    def post(self, request: Request, id: int) -> Response:
        shown = requests.parsed_playtest(self.user, id, **self.body(PlaytestText))
        return self.show(PlaytestSerializer, shown)


@tagged
class Preparation(Endpoint):
    @extend_schema(
        summary="Get what the editor needs to play a playtest. Ask again after 202",
        request=WantedPlay,
        responses={200: PlaySerializer, 202: None},
    )
    def post(self, request: Request, id: int) -> Response:
        shown = playing.prepared(self.user, id, **self.body(WantedPlay))
        return self.show(PlaySerializer, shown) if shown else Response(status=202)


@tagged
class SandboxPlay(Endpoint):
    @extend_schema(
        summary="Play one playtest in the sandbox. Ask again after 202",
        request=WantedPlay,
        responses={200: OutcomeSerializer, 202: None},
    )
    def post(self, request: Request, id: int) -> Response:
        shown = playing.outcome(self.user, id, **self.body(WantedPlay))
        return self.show(OutcomeSerializer, shown) if shown else Response(status=202)


@tagged
class SnapshotHunts(Endpoint):
    @extend_schema(
        summary="Hunt in a snapshot", request=FolderHunt, responses={201: VerificationSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.body(FolderHunt)
        snapshot = snapshot_for(self.user, id, body["snapshot"])
        queued = hunt_in_snapshot(self.user, id, snapshot, body["seconds"])
        return self.show(VerificationSerializer, queued, 201)


@tagged
class TakingBack(Endpoint):
    @extend_schema(
        summary="Read the files that take an applied change out of a snapshot",
        request=Turn,
        responses=ChangesSerializer,
    )
    def post(self, request: Request, id: int) -> Response:
        changes, tree = requests.turned(self.user, id, **self.body(Turn))
        return self.show(ChangesSerializer, {"files": [file_change(one, tree) for one in changes]})


@tagged
class JobSource(Endpoint):
    @extend_schema(
        summary="Download what an asset was made from",
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> HttpResponseBase:
        return download(request._request, [requests.source_of(self.user, id)], "source", BLOBS)


@tagged
class CandidateFiles(Endpoint):
    @extend_schema(
        summary="Read a candidate's whole game, less the content that you have",
        request=Held,
        responses=CandidateFilesSerializer,
    )
    def post(self, request: Request, id: int, number: int) -> Response:
        shown = requests.candidate_files(self.user, id, number, **self.body(Held))
        return self.show(CandidateFilesSerializer, shown)


urlpatterns = [
    path("pairings/", Pairings.as_view()),
    path("pairings/token/", PairingToken.as_view()),
    path("projects/<int:id>/editor/", Choices.as_view()),
    path("projects/<int:id>/first-revision/", FirstRevision.as_view()),
    path("projects/<int:id>/selection/", Selection.as_view()),
    path("projects/<int:id>/playtests/parse/", Playtests.as_view()),
    path("projects/<int:id>/playtests/prepare/", Preparation.as_view()),
    path("projects/<int:id>/playtests/play/", SandboxPlay.as_view()),
    path("projects/<int:id>/snapshot-hunts/", SnapshotHunts.as_view()),
    path("asset-jobs/<int:id>/source/", JobSource.as_view()),
    path("tasks/<int:id>/take-back/", TakingBack.as_view()),
    path("tasks/<int:id>/candidate/<int:number>/files/", CandidateFiles.as_view()),
]
