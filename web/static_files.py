"""WhiteNoise streams synchronously, of which Django warns in the log when it runs under ASGI."""

from django.http import FileResponse, HttpRequest
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from web.downloads import stream_for


class StaticFiles(WhiteNoiseMiddleware):
    @staticmethod
    def serve(static_file: StaticFile, request: HttpRequest) -> FileResponse:
        response = WhiteNoiseMiddleware.serve(static_file, request)
        response.streaming_content = stream_for(request, response.streaming_content)
        return response
