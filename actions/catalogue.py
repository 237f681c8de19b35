"""Every action, by its name in the domain."""

from actions import forgetting, prompts, questions, results, tables  # noqa: F401 (importing a module declares its actions)
from actions.editing import submitting  # noqa: F401
from actions.guidance import steps  # noqa: F401
from actions.turn import Services, TurnAction


def all_actions(services: Services) -> dict[str, TurnAction]:
    return {action.name(): action for action in (kind(services) for kind in TurnAction.__subclasses__())}
