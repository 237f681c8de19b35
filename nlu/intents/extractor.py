"""Our entity extractor as a Rasa component. Only Rasa imports this module, in its own Python 3.10 environment."""

import json
from dataclasses import asdict
from typing import Any

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.shared.nlu.constants import ENTITIES, INTENT, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from nlu.intents.entities import Entity, Extractor

FILE = "extractor.json"


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=True)
class ReplyEntityExtractor(GraphComponent, EntityExtractorMixin):
    def __init__(self, storage: ModelStorage, resource: Resource, extractor: Extractor) -> None:
        self._storage, self._resource, self._extractor = storage, resource, extractor

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "ReplyEntityExtractor":
        return cls(model_storage, resource, Extractor({}, []))

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "ReplyEntityExtractor":
        with model_storage.read_from(resource) as folder:
            return cls(model_storage, resource, Extractor(**json.loads((folder / FILE).read_bytes())))

    def train(self, training_data: TrainingData) -> Resource:
        self._extractor = Extractor.learned(
            (each.get(TEXT), each.get(INTENT), [Entity(*map(mark.get, Entity._fields)) for mark in each.get(ENTITIES)])
            for each in training_data.entity_examples
        )
        with self._storage.write_to(self._resource) as folder:
            (folder / FILE).write_text(json.dumps(asdict(self._extractor)))
        return self._resource

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            found = [each._asdict() for each in self._extractor.extract(message.get(TEXT) or "")]
            message.set(ENTITIES, message.get(ENTITIES, []) + self.add_extractor_name(found), add_to_output=True)
        return messages
