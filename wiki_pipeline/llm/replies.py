"""A chat completion's answer, its reasoning and its cost, wherever the provider put them."""

import re
from typing import NamedTuple

from openai.types.chat import ChatCompletion

from wiki_pipeline.llm import tokens

_THINKING = re.compile(r"\A(?!\s*\{).*?</think(ing)?>|\A\s*<think(ing)?>.*", re.S)
# With this many tokens of thought for each of the answer, half the input would be cut off as well.
_MOSTLY_THOUGHT = 4


class Reply(NamedTuple):
    answer: str
    is_cut_off: bool
    input_tokens: int
    #: Thought included.
    output_tokens: int
    thought_tokens: int

    @property
    def is_lost_in_thought(self) -> bool:
        """Whether reasoning left no room for an answer."""
        if not self.answer.strip():
            return self.is_cut_off
        return self.is_cut_off and self.thought_tokens > _MOSTLY_THOUGHT * tokens.likely(self.answer)


def read(completion: ChatCompletion, prompt: str) -> Reply:
    """Any field may be missing, since the library checks none of them."""
    choice = completion.choices[0] if completion.choices else None
    message, usage = getattr(choice, "message", None), completion.usage
    content = _text(message, "content")
    answer = _THINKING.sub("", content, count=1)
    # DeepSeek, DashScope and llama.cpp use the first name; Ollama and OpenRouter the second.
    reasoning = _text(message, "reasoning_content") or _text(message, "reasoning")
    shown = reasoning + content.removesuffix(answer)
    sent = _count(usage, "prompt_tokens") or tokens.likely(prompt)
    written = _count(usage, "completion_tokens") or tokens.likely(reasoning + content) - 1
    # Gemini bills its thought, and counts it in the total alone.
    unlisted = max(_count(usage, "total_tokens") - sent - written, 0)
    listed = _count(getattr(usage, "completion_tokens_details", None), "reasoning_tokens")
    thought = max(unlisted, listed, tokens.likely(shown) if shown else 0)
    return Reply(answer, getattr(choice, "finish_reason", None) == "length", sent, written + unlisted, thought)


def _text(holder: object, field: str) -> str:
    value = getattr(holder, field, None)
    return value if isinstance(value, str) else ""


def _count(holder: object, field: str) -> int:
    value = getattr(holder, field, None)
    return value if isinstance(value, int) else 0
