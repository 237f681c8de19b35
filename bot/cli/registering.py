"""`register`: an outside service, for an operator who does not run the API."""

import json
from pathlib import Path

from pydantic import ValidationError

from bot.cli.startup import prepared_settings
from engine.core.errors import UserError
from engine.runtime.store.database import open_store
from engine.runtime.store.services import register
from engine.services.description import Registering


def register_from(file: Path) -> None:
    try:
        given = Registering.model_validate(json.loads(file.read_bytes()))
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{file.name} is wrong: {' '.join(map(str, problem['loc']))} {problem['msg']}.") from None
    except ValueError as error:
        raise UserError(f"{file.name} is not JSON: {error}.") from None
    print(f"Registered {register(open_store(prepared_settings()), given).name}. Nothing has been called yet.")
