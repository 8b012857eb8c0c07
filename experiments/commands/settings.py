"""Reading the `key=value` words of `coco detect`, `coco simulate` and `coco check`.

Hydra's parser is not used for them, since it refuses a name such as Größe and reads 1_2 as twelve.
"""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import yaml

from coco.errors import InputError

# As in YAML 1.2. Version 1.1 would turn the names NO, on, 007, 1_2 and 2020-01-01 into something else.
SCALARS = {
    "null": r"null|~|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*|[1-9]\d{0,2}(_\d{3})+)",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+|\.inf)|\.nan",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"({form})$")) for tag, form in SCALARS.items()]
    }


def parse_settings(words: Sequence[str]) -> dict[str, Any]:
    """Return the settings as a dictionary. A dotted key makes a nested one, and names stay text."""
    from omegaconf import OmegaConf

    settings = OmegaConf.create()
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals):
            raise InputError(f"Expected key=value, not {word!r}.")
        try:
            OmegaConf.update(settings, key, yaml.load(value, _Loader))
        except Exception as error:  # OmegaConf passes on the errors of several parsers
            raise InputError(f"Cannot read {word!r}: {str(error).splitlines()[0]}") from error
    return dict(OmegaConf.to_container(settings))  # type: ignore[arg-type]
