"""The methods at one point of an experiment, with the parameters that its setting gives them."""

from collections.abc import Sequence

from coco.errors import require_choice
from experiments.harness.config.catalogue import PROGRAM, RESERVED, Catalogue, Spec
from experiments.harness.config.setting import Setting, unflatten


def method_specs(names: Sequence[str], given: Setting, catalogue: Catalogue) -> dict[str, Spec]:
    """Return each method's spec. `NAME.KEY` goes to one method, and `KEY` to each that has such a key."""
    files = catalogue.files("method")
    defined = [key.rpartition(".")[0] for key in given if key.endswith((".use", ".command"))]
    for key in given:
        if "." in key and not key.startswith(tuple(f"{name}." for name in (*names, *defined))):
            require_choice("method", key.partition(".")[0], [*names, *files])
    specs, accepted = {}, list(RESERVED)
    for name in names:
        bases = base_variants(name, given)
        root = bases[-1]
        is_new_program = root in defined and root not in files and "." not in root
        spec = {"use": given.get(f"{root}.use", PROGRAM if is_new_program else root)}
        own_keys = catalogue.method_keys(spec)
        accepted += own_keys
        for base in reversed(bases):
            for key, value in given.items():
                parameter = key.removeprefix(f"{base}.")
                applies = parameter != key or key in own_keys
                is_inherited_label = parameter == "label" and base != name
                if applies and parameter != "use" and not is_inherited_label:
                    spec[parameter] = value
        specs[name] = unflatten(spec)
    for key in given:
        if "." not in key:
            require_choice("parameter of the methods:", key, accepted)
    return specs


def base_variants(name: str, given: Setting) -> list[str]:
    """Return a variant, and after it the experiment's other variants that it builds on."""
    bases = [name]
    while True:
        base = given.get(f"{bases[-1]}.use")
        if base in bases or not (f"{base}.use" in given or f"{base}.command" in given):
            return bases
        bases.append(str(base))
