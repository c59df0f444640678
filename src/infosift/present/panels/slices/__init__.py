"""What many results of one kind look like together. Each kind has a module of its own name here."""

from infosift.present import module_for
from infosift.present.panels import Panel
from infosift.results.slices import Slices


def panels(result: Slices) -> list[Panel]:
    return module_for(result.slices[0].result, __name__).panels(result)
