"""Services that compose, speak and make effects."""

import json
from typing import Any

from core.media.orders import Order
from workers.media.http import Provider
from workers.media.run import Busy


class SoundMaker(Provider):
    def sound(self, order: Order) -> bytes:
        raise NotImplementedError


class OpenAISpeech(SoundMaker):
    def sound(self, order: Order) -> bytes:
        body = {
            "model": self.route.model,
            "input": order.prompt,
            "voice": order.voice or "alloy",
            "response_format": "mp3",
        }
        return self.buy("speech", "/audio/speech", json=body).content


class MiniMax(SoundMaker):
    PASSING = (1000, 1001, 1002, 1024)

    def check(self, body: dict[str, Any]) -> None:
        status = body["base_resp"]
        # Its own tools disagree on what the codes mean, so its words are passed on.
        said = f"{status.get('status_msg')} (code {status['status_code']})"
        if status["status_code"] in self.PASSING:
            raise Busy(f"{self.route.name} is busy: {self.quoted(said)}")
        if status["status_code"]:
            raise self.refusal(said)

    def sound(self, order: Order) -> bytes:
        body: dict[str, Any] = {"model": self.route.model, "audio_setting": {"format": "mp3"}}
        if order.make == "music":
            path = "/v1/music_generation"
            body |= {"prompt": order.prompt, "is_instrumental": not order.lyrics}
            body |= {"lyrics": order.lyrics} if order.lyrics else {}
        else:
            path, voice = "/v1/t2a_v2", order.voice or "English_expressive_narrator"
            body |= {"text": order.prompt, "voice_setting": {"voice_id": voice}}
        answer = self.buy(order.make, path, json=body)
        with self.reading():
            audio = json.loads(answer.content)["data"]["audio"]
            return self.download(audio) if audio.startswith("http") else bytes.fromhex(audio)


class ElevenLabs(SoundMaker):
    INSTRUMENTAL_SECONDS = 60
    """It charges by the minute, and would otherwise choose up to ten."""

    def sound(self, order: Order) -> bytes:
        return self._music(order) if order.make == "music" else self._effect(order)

    def _music(self, order: Order) -> bytes:
        body: dict[str, Any] = {"model_id": self.route.model, "prompt": order.prompt}
        if order.lyrics:
            body["prompt"] += f"\n\nLyrics:\n{order.lyrics}"
        else:
            seconds = max(order.seconds or self.INSTRUMENTAL_SECONDS, 3)
            body |= {"force_instrumental": True, "music_length_ms": int(seconds * 1000)}
        return self.buy("music", "/v1/music", json=body).content

    def _effect(self, order: Order) -> bytes:
        body = {"text": order.prompt, "model_id": self.route.model, "loop": order.loop}
        if order.seconds:
            body["duration_seconds"] = max(order.seconds, 0.5)
        query = {"output_format": "mp3_44100_128"}
        return self.buy("effect", "/v1/sound-generation", json=body, params=query).content


SOUND_MAKERS: dict[str, type[SoundMaker]] = {
    "openai-compatible": OpenAISpeech,
    "minimax": MiniMax,
    "elevenlabs": ElevenLabs,
}
