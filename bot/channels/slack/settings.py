"""The operator's Slack settings, read from the environment."""

from typing import Self

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from engine.core.errors import UserError

MEND_BOT_TOKEN = (
    "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) under OAuth & Permissions in your Slack app's settings."
)
MEND_APP_TOKEN = (
    "Set SLACK_APP_TOKEN to an App-Level Token (xapp-…) with the connections:write scope, "
    "made under Basic Information in your Slack app's settings."
)
MEND_SIGNING_SECRET = (
    "Set SLACK_SIGNING_SECRET to the Signing Secret under Basic Information in your Slack app's settings."
)


class SlackSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SLACK_", env_ignore_empty=True)

    bot_token: SecretStr = SecretStr("")
    app_token: SecretStr = SecretStr("")
    signing_secret: SecretStr = SecretStr("")
    api_url: str = "https://slack.com/api/"

    def require(self, *, http: bool) -> Self:
        second = (self.signing_secret, MEND_SIGNING_SECRET) if http else (self.app_token, MEND_APP_TOKEN)
        if mends := [mend for token, mend in [(self.bot_token, MEND_BOT_TOKEN), second] if not token]:
            raise UserError(f"A Slack token is missing. {' '.join(mends)} docs/slack.md has the steps.")
        return self


def missing_scope(scope: str) -> str:
    """The sentence for a permission that the installed app lacks."""
    return (
        f"This Slack app lacks the {scope} scope. "
        "Ask whoever installed me to add it under OAuth & Permissions and then reinstall the app."
    )
