"""Generators of multi-context data with a known truth."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)  # a user's own folder of this name stays importable
