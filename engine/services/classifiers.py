"""Remote classifiers of pictures. Each gives every label that it will, as a probability from 0 to 1."""

import base64
import io
import json
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote

from pydantic import TypeAdapter

from engine.core.errors import UserError
from engine.services import contract
from engine.services.calling import MEND, TIMEOUT_SECONDS, Busy, post, post_json, refusal, replies, secret_of
from engine.services.description import Service
from engine.services.outside import Outside

Labels = dict[str, float]
_LABELS: TypeAdapter[Labels] = TypeAdapter(dict[str, contract.Chance])
NO_CLOUD_EXTRA = "That service takes the cloud extra. Whoever runs me can add it: pip install '.[cloud]'."
VERTEX_LABELS = 1_000
# Azure refuses a picture over 25 times as long as it is wide, and a stored one is at most 640 pixels long.
AZURE_SHORTEST = 26
REKOGNITION_SHORTEST = 64
REKOGNITION_BUSY = ("ThrottlingException", "ProvisionedThroughputExceededException", "InternalServerError")
# All of these come as HTTP 400.
REKOGNITION_REFUSALS = {
    "AccessDeniedException": "refused its key the use of that model",
    "UnrecognizedClientException": "refused its key",
    "ExpiredTokenException": "refused its key, which has expired",
    "ResourceNotFoundException": "has no such model",
}


def classify(outside: Outside, service: Service, pictures: Sequence[bytes]) -> list[Labels]:
    """A stored picture is under every cloud's limit on bytes and on its longer side."""

    def send(some: list[bytes]) -> list[Labels]:
        found = _rest(service, some) if service.connector == "rest" else [_CLOUDS[service.connector](service, *some)]
        return [_LABELS.validate_python(each) for each in found]

    return replies(outside, service, "labels", pictures, send, service.pictures_a_call)


def _rest(service: Service, pictures: list[bytes]) -> list[Any]:
    body = contract.Inputs(pictures=pictures).model_dump_json(exclude={"rows"})
    return contract.Predictions.model_validate_json(post_json(service, contract.PREDICT, body)).predictions


def _azure(service: Service, picture: bytes) -> Labels:
    project, iteration = map(quote, service.resource.split("/"))
    # Without `nostore`, Azure keeps each picture for 30 days.
    path = f"/customvision/v3.1/prediction/{project}/classify/iterations/{iteration}/image/nostore"
    files = {"imageData": _enlarged(picture, AZURE_SHORTEST)}
    reply = post(service, path, headers={"Prediction-Key": secret_of(service)}, files=files)
    return {each["tagName"]: each["probability"] for each in json.loads(reply)["predictions"]}


def _vertex(service: Service, picture: bytes) -> Labels:
    # By default Vertex gives ten labels, and only the confident ones.
    parameters = {"confidenceThreshold": 0, "maxPredictions": VERTEX_LABELS}
    body = {"instances": [{"content": base64.b64encode(picture).decode()}], "parameters": parameters}
    headers = {"Authorization": f"Bearer {_google_token(secret_of(service))}"}
    [found] = json.loads(post(service, f"/v1/{service.resource}:predict", headers=headers, json=body))["predictions"]
    return dict(zip(found["displayNames"], found["confidences"], strict=True)) if found != {} else {}


def _google_token(secret: str) -> str:
    """The secret is a service account's key file, or else an access token."""
    if not secret.startswith("{"):
        return secret
    try:
        from google.auth import exceptions
        from google.auth.transport.requests import Request
    except ImportError:
        raise UserError(NO_CLOUD_EXTRA) from None
    try:
        if not (account := _google_account(secret)).valid:
            account.refresh(partial(Request(), timeout=TIMEOUT_SECONDS))
    except exceptions.TransportError:
        raise Busy("could not be signed in to") from None
    except (exceptions.GoogleAuthError, ValueError) as error:
        if isinstance(error, exceptions.RefreshError) and error.retryable:
            raise Busy("could not be signed in to") from None
        raise UserError(f"Google refused that service's key. {MEND}") from None
    return account.token


@lru_cache(maxsize=8)
def _google_account(secret: str) -> Any:
    from google.oauth2.service_account import Credentials

    return Credentials.from_service_account_info(
        json.loads(secret), scopes=["https://www.googleapis.com/auth/cloud-platform"]
    )


def _rekognition(service: Service, picture: bytes) -> Labels:
    client = _aws_client(str(service.url), service.resource.split(":")[3], secret_of(service))
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        # Without a minimum, the labels under the model's own threshold are left out.
        image = {"Bytes": _enlarged(picture, REKOGNITION_SHORTEST)}
        reply = client.detect_custom_labels(ProjectVersionArn=service.resource, Image=image, MinConfidence=0)
    except ClientError as error:
        code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]["HTTPStatusCode"]
        if code in REKOGNITION_BUSY or status >= 500:
            raise Busy("was busy") from None
        if code == "ResourceNotReadyException":
            raise UserError(f"The model behind {service.name} is not running. Whoever runs me can start it.") from None
        if code in REKOGNITION_REFUSALS:
            raise UserError(f"{service.name} {REKOGNITION_REFUSALS[code]} ({code}). {MEND}") from None
        raise refusal(service, status) from None
    except BotoCoreError:
        raise Busy("could not be reached") from None
    # A model that finds objects lists a label once for each, and the surest is to count.
    ranked = sorted(reply["CustomLabels"], key=lambda each: each["Confidence"])
    return {each["Name"]: each["Confidence"] / 100 for each in ranked}


@lru_cache(maxsize=8)
def _aws_client(url: str, region: str, secret: str) -> Any:
    try:
        from botocore.config import Config
        from botocore.session import Session
    except ImportError:
        raise UserError(NO_CLOUD_EXTRA) from None
    # Without a secret, botocore finds the machine's own credentials, and renews a role's as they expire.
    parts = secret.split(":") if secret else []
    if secret and not (len(parts) in (2, 3) and all(parts)):
        raise UserError(f"Rekognition needs its secret as ACCESS-KEY-ID:SECRET-KEY, or none to use a role. {MEND}")
    keys = dict(zip(("aws_access_key_id", "aws_secret_access_key", "aws_session_token"), parts, strict=False))
    config = Config(retries={"total_max_attempts": 1}, read_timeout=TIMEOUT_SECONDS)
    session = Session()
    if not secret and session.get_credentials() is None:
        raise UserError(f"Rekognition has no secret, and this machine has no AWS role or credentials. {MEND}")
    return session.create_client("rekognition", region, endpoint_url=url, config=config, **keys)


def _enlarged(picture: bytes, shortest: int) -> bytes:
    from PIL import Image

    from engine.core.pixels import encoded

    image = Image.open(io.BytesIO(picture))
    if min(image.size) >= shortest:
        return picture
    return encoded(image.resize((max(image.width, shortest), max(image.height, shortest))))


_CLOUDS: dict[str, Callable[[Service, bytes], Labels]] = {
    "azure": _azure,
    "vertex": _vertex,
    "rekognition": _rekognition,
}
