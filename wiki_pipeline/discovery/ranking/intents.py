"""What a question asks for: by keyword rules, then by a model if there is one."""

import re
from contextlib import suppress

from wiki_pipeline.discovery.terms import words
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home

DEFAULT = "discovery"

# Later sentences of a long request give details, such as how some term is defined.
_FIRST_SENTENCE = re.compile(r".*?(?:[.?!]\s|[。？！]|$)", re.DOTALL)


class Intents:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.known = home.vocabulary.load("discovery")["intents"]
        self._triggers = words.Phrases({name: intent["triggers"] for name, intent in self.known.items()})

    def of(self, question: str) -> str:
        opening = _FIRST_SENTENCE.match(question)
        triggered = self._triggers.find(words.stems(opening[0] if opening else question))
        return triggered[0] if triggered else self._by_model(question) or DEFAULT

    def _by_model(self, question: str) -> str | None:
        settings = self._home.settings
        if not settings.discovery.model_intent or not (settings.models.compile or settings.models.extract):
            return None
        from wiki_pipeline.discovery.assets.model_drafts import Intent
        from wiki_pipeline.llm import Models

        models = Models(self._home)
        model = models.compile or models.extract
        assert model
        choices = [f"- {name}: {intent['meaning']}" for name, intent in self.known.items()]
        prompt = "\n".join([self._home.vocabulary.load("discovery")["prompts"]["intent"], *choices])
        with suppress(WikiError):  # the assets are found all the same
            if (intent := model.ask("intent", prompt, question, Intent).intent) in self.known:
                return intent
        return None
