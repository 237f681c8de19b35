"""The operator's settings, read from the environment."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, HttpUrl, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from engine.core.errors import UserError

Words = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda given: given.replace(",", " ").split() if isinstance(given, str) else given),
]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DAWBOT_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".dawbot")
    database_url: SecretStr | None = None
    storage_url: str | None = Field(default=None, pattern="^s3://[^/]")
    broker_url: SecretStr | None = None
    workers: int = Field(default=1, ge=1)
    job_seconds: float = Field(default=600, gt=0)
    job_megabytes: int | None = Field(default=None, gt=0)
    """Unset, a worker may take three quarters of its machine's memory."""
    silence_seconds: float = Field(default=20, ge=2)
    """How long a worker may give no sign of life before its job goes to another."""
    drain_seconds: float = Field(default=25, ge=0)
    retention_days: float | None = Field(default=None, gt=0)
    channels: Words = ()
    """The ids of the only channels to answer in, with "dm" for direct messages. Empty means all."""
    health_port: int | None = Field(default=None, ge=1, le=65535)
    health_host: str = "127.0.0.1"
    watts_a_core: float = Field(default=10, gt=0)
    """What one busy core draws, for the estimate of a run's energy."""
    api_token: SecretStr | None = Field(default=None, min_length=16)
    """The operator's token for the HTTP API."""
    pipelines: Path | None = None
    rasa_url: HttpUrl | None = None
    """A Rasa server that reads typed messages in place of the built-in classifier."""
    rasa_token: SecretStr | None = None
    pages_repository: SecretStr | None = None
    """Where model sites are pushed. The address may hold a token."""
    pages_branch: str = "gh-pages"
    gpt2: Path | None = None
    """A folder that `nlu.gpt2.train` wrote. Its model then translates in place of the built-in translator."""
    llm_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_seconds: float = Field(default=60, gt=0)
    llm_translate: bool = False
    """Whether that model reads every question first."""
    llm_translate_seconds: float = Field(default=30, gt=0)
    llm_sees: Literal["names", "labels"] = "names"
    """What it is told of a table: names and kinds, or also ranges and the labels that are not personal."""

    @model_validator(mode="after")
    def _workers_can_reach_the_store(self) -> Self:
        if self.broker_url and not (self.database_url and self.storage_url):
            raise UserError(
                "DAWBOT_BROKER_URL sends jobs to other machines, so DAWBOT_DATABASE_URL and DAWBOT_STORAGE_URL must be "
                "set too."
            )
        return self
