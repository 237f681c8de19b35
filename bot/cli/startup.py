"""What every command that keeps anything does first."""

from pydantic import ValidationError

from engine.core.errors import UserError
from engine.core.logs import log_to
from engine.core.settings import Settings
from engine.runtime.store.database import open_store


def prepared_settings(*, console: bool = False) -> Settings:
    """The settings, with their home folder and its log ready."""
    try:
        settings = Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"DAWBOT_{str(problem['loc'][0]).upper()} is wrong: {problem['msg']}.") from None
    log_to(open_store(settings).home, console=console)
    return settings
