"""Commands, experiments and reports. The only package that knows Hydra."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)  # a user's own folder of this name stays importable
