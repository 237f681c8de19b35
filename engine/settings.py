"""The operator's settings, read from the environment."""

from pathlib import Path

from pydantic import Field, HttpUrl, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DAWBOT_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".dawbot")
    workers: int = Field(default=1, ge=1)
    job_seconds: float = Field(default=600, gt=0)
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
    """Whether questions that the translator is unsure of may go to that model."""
    llm_translate_seconds: float = Field(default=10, gt=0)
