"""`coco simulate`: write one synthetic data set, as the files that `coco detect` reads."""

import argparse
from pathlib import Path

from coco.errors import InputError, require_count
from coco.wording import counted
from experiments.commands.settings import parse_settings

SETTINGS = """\
settings:
  generator=NAME   eq3 (default), binary_er, hard_interventions, sachs, ..., or your own module.Class
  seed=N           default: 0
  KEY=VALUE        a parameter of the generator. Those of eq3 include n_contexts, n_variables, n_rows,
                   n_latents, observed_shifts, latent_shifts, edge_probability and protocol.

example:
  coco simulate --out demo n_contexts=12 n_variables=6 seed=3
"""


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_intermixed_args(argv)
    # Imported late, so that help and usage errors come at once.
    from numpy.random import default_rng

    from coco.outputs.folder import check_free, write_files
    from experiments.commands.dataset_files import DATASET_FILES, dataset_texts
    from experiments.harness.config.catalogue import Catalogue

    words = (word.removeprefix("generator.") for word in options.settings)  # as `coco run` spells them
    settings = parse_settings(list(words))
    name, seed = settings.pop("generator", "eq3"), settings.pop("seed", options.seed)
    require_count("seed", seed, 0)
    if not isinstance(name, str):
        raise InputError(f"generator must be a name, not {name!r}.")
    factory, generator = Catalogue().generator({"use": name, **settings})
    folder = options.out.expanduser()
    check_free(folder, DATASET_FILES, overwrite=options.overwrite)

    dataset = generator.sample(default_rng(seed))
    texts = dataset_texts(dataset, {"generator": name, "seed": seed, "settings": factory.setting()})
    write_files(folder, texts, overwrite=options.overwrite)
    data = dataset.data
    print(
        f"Wrote {', '.join(texts)} to {folder}: {counted(len(data.variables), 'variable')}, "
        f"{counted(len(data.contexts), 'context')}, {counted(sum(data.sizes), 'row')}, "
        f"{counted(len(dataset.truth.confounded), 'confounded pair')}."
    )
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coco simulate",
        description="Write data.csv, graph.csv and truth.json, and targets.csv if there are known targets.",
        epilog=SETTINGS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="see below")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the same as seed=N")
    parser.add_argument("--overwrite", action="store_true", help="allow replacing files")
    return parser
