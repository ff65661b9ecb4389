"""Optional LLMs behind one interface. A vendor's SDK is imported on the first question."""

from importlib.util import find_spec

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm.interface import Llm


def open_llm(settings: LlmSettings) -> Llm:
    """Contacts nothing. Raises ModelUnavailableError if an SDK, key or program is missing."""
    name = settings.provider
    if name != "codex" and find_spec(name) is None:
        raise ModelUnavailableError(f"the {name} provider needs Memsieve's `{name}` extra")
    match name:
        case "openai":
            from memsieve.inference.llm.openai_api import OpenAiLlm

            return OpenAiLlm(settings)
        case "anthropic":
            from memsieve.inference.llm.anthropic_api import AnthropicLlm

            return AnthropicLlm(settings)
        case "codex":
            from memsieve.inference.llm.codex import CodexLlm

            return CodexLlm(settings)
