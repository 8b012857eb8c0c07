"""Composing Hydra's config groups from the packaged folder and a user's own."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from coco.errors import InputError


def packaged_configs() -> AbstractContextManager[None]:
    """Return the context in which Hydra composes from the packaged `conf`."""
    return initialize_config_module("conf", version_base="1.3")


def searchpath(folders: Sequence[Path]) -> list[str]:
    """Return the override that adds a user's folders, which follow the packaged one in `folders`."""
    return [f"hydra.searchpath=[{','.join(quoted(f'file://{folder}') for folder in folders[1:])}]"]


def group_option(group: str, name: str, folders: Sequence[Path]) -> dict[str, Any]:
    """Return one file of a config group, composed with its `defaults`."""
    with packaged_configs():
        return plain(compose(None, [f"+{group}@_global_={quoted(name)}", *searchpath(folders)]))


def quoted(text: str) -> str:
    """Return the text as one string of Hydra's override grammar."""
    return QuotedString(text, Quote.single).with_quotes()


def plain(value: Any) -> Any:
    """Return a config as dictionaries and lists, with its interpolations resolved."""
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
    return value


@contextmanager
def as_input_error(prefix: str = "") -> Iterator[None]:
    """Turn what Hydra, OmegaConf and YAML raise on a bad file or override into a one-line InputError."""
    try:
        yield
    except InputError:
        raise
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError, TypeError) as error:
        raise InputError(prefix + " ".join((str(error) or str(error.__cause__)).split())) from error
