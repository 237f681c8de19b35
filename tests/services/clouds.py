"""Azure Custom Vision, Vertex AI, Rekognition Custom Labels and our own contract, on loopback.

Each cloud keeps to its documented habits: its threshold, its scale, its limits and its way of saying "slow down".
"""

import base64
import email
import io
import json
from contextlib import contextmanager

import numpy as np
from PIL import Image

from engine.services.description import Registering
from tests.slack.web_api import http_server

SECRET = "AKIDEXAMPLE:s3cr3t-k3y"
JSON = {"Content-Type": "application/json"}
TYPICAL = {"whiskers": (148, 111, 86), "crockery": (158, 86, 51), "launch_pad": (52, 61, 82)}
TYPICAL |= {f"rare_{n}": (20 * n, 255, 20) for n in range(10)}
RESOURCES = {
    "rest": "",
    "azure": "project-1/Iteration 2",
    "vertex": "projects/p/locations/l/endpoints/7",
    "rekognition": "arn:aws:rekognition:eu-west-1:1:project/p/version/v/1",
}


def chances(picture):
    """A classifier that shares nothing with the product: by how near the picture's mean colour is to each class's."""
    colour = np.array(Image.open(io.BytesIO(picture)).convert("RGB"), float).mean(axis=(0, 1))
    odds = np.exp(-np.linalg.norm(np.array(list(TYPICAL.values())) - colour, axis=1) / 30)
    return dict(zip(TYPICAL, (odds / odds.sum()).tolist(), strict=True))


def risk(row):
    """Additive, so that its Shapley values are known. It is given income, and ignores it."""
    return min(1, 0.05 * row["support_calls"] + 0.2 * (row["plan"] == "Basic") + 0.002 * (80 - row["age"]))


class Clouds:
    def __init__(self):
        self.calls, self.pictures, self.rows = 0, [], []
        self.throttled, self.session_tokens = 0, set()
        self.override = None
        """The reply to give in place of any other."""

    def service(self, connector="rest", **more):
        given = {"name": connector, "connector": connector, "url": self.url, "resource": RESOURCES[connector]}
        return Registering(**given | {"secret": SECRET, "calls_a_second": 10_000} | more)

    def churn_api(self, **more):
        columns = ["age", "plan", "support_calls", "income"]
        return self.service(**{"name": "churn-api", "columns": columns, "outcome": "churned"} | more)

    def respond(self, call):
        if call.path == "/token":
            return 200, JSON, json.dumps({"access_token": SECRET, "expires_in": 3600}).encode()
        if self.override:
            self.calls += 1
            return self.override
        if self.throttled:
            self.throttled -= 1
            return (
                (400, JSON, b'{"__type": "ThrottlingException"}')
                if call.path == "/"
                else (429, {"Retry-After": "0"}, b"")
            )
        self.calls += 1
        kind = (
            "rekognition"
            if call.path == "/"
            else "azure"
            if "customvision" in call.path
            else "vertex"
            if ":" in call.path
            else "rest"
        )
        status, answer = getattr(self, kind)(call)
        return status, JSON, json.dumps(answer).encode()

    def _seen(self, picture):
        self.pictures.append(picture)
        return sorted(chances(picture).items(), key=lambda pair: -pair[1])

    def rest(self, call):
        if (call.path, call.token) != ("/v1/predict", SECRET):
            return 401, {}
        body = json.loads(call.body)
        self.rows += body.get("rows", [])
        found = [dict(self._seen(base64.urlsafe_b64decode(each))) for each in body.get("pictures", [])]
        return 200, {"predictions": found or [{"yes": risk(row), "no": 1 - risk(row)} for row in body["rows"]]}

    def azure(self, call):
        wanted = "/customvision/v3.1/prediction/project-1/classify/iterations/Iteration%202/image/nostore"
        if (call.path, call.headers["Prediction-Key"]) != (wanted, SECRET):
            return 401, {}
        [part] = email.message_from_bytes(
            f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode() + call.body
        ).get_payload()
        if part.get_param("name", header="content-disposition") != "imageData" or len(call.body) > 4e6:
            return 400, {}
        size = Image.open(io.BytesIO(part.get_payload(decode=True))).size
        if max(size) > 25 * min(size):
            return 400, {}
        return 200, {
            "predictions": [
                {"tagName": name, "probability": each} for name, each in self._seen(part.get_payload(decode=True))
            ]
        }

    def vertex(self, call):
        if (call.path, call.token) != (f"/v1/{RESOURCES['vertex']}:predict", SECRET):
            return 401, {}
        if len(call.body) > 1.5e6:
            return 400, {}
        body = json.loads(call.body)
        options = {"confidenceThreshold": 0.5, "maxPredictions": 10} | body.get("parameters", {})
        ranked = self._seen(base64.b64decode(body["instances"][0]["content"]))[: options["maxPredictions"]]
        kept = [pair for pair in ranked if pair[1] >= options["confidenceThreshold"]]
        return 200, {
            "predictions": [{"displayNames": [name for name, _ in kept], "confidences": [each for _, each in kept]}]
        }

    def rekognition(self, call):
        body, signed = (
            json.loads(call.body),
            "Credential=AKIDEXAMPLE/" in call.token and "/eu-west-1/rekognition/" in call.token,
        )
        if not signed or call.headers["X-Amz-Target"] != "RekognitionService.DetectCustomLabels":
            return 400, {"__type": "AccessDeniedException"}
        self.session_tokens.add(call.headers["X-Amz-Security-Token"])
        picture = base64.b64decode(body["Image"]["Bytes"])
        if not all(64 <= side <= 4096 for side in Image.open(io.BytesIO(picture)).size):
            return 400, {"__type": "InvalidImageFormatException"}
        kept = [pair for pair in self._seen(picture) if pair[1] * 100 >= body.get("MinConfidence", 50)]
        return 200, {"CustomLabels": [{"Name": name, "Confidence": each * 100} for name, each in kept]}


@contextmanager
def running_clouds():
    clouds = Clouds()
    with http_server(clouds.respond) as clouds.url:
        yield clouds
