"""Compiles the translations whenever the package is built or installed."""

from pathlib import Path

from babel.messages.frontend import CommandLineInterface
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        locales = Path(self.root, "shared/subsentry/i18n/locales")
        CommandLineInterface().run(["pybabel", "--quiet", "compile", "--domain=subsentry", f"--directory={locales}"])
