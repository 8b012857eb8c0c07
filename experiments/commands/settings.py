"""`key=value` words on the command line, read as `coco run` reads them."""

from collections.abc import Sequence
from typing import Any

from coco.errors import InputError


def parse_settings(words: Sequence[str]) -> dict[str, Any]:
    from omegaconf import OmegaConf

    settings = OmegaConf.create()
    for word in words:
        if not word.find("=") > 0:
            raise InputError(f"Expected key=value, not {word!r}.")
        try:
            settings.merge_with_dotlist([word])
        except Exception as error:  # OmegaConf passes on the errors of several parsers
            raise InputError(f"Cannot read {word!r}: {str(error).splitlines()[0]}") from error
    return dict(OmegaConf.to_container(settings))  # type: ignore[arg-type]
