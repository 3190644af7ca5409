"""From what a user calls a model to its backend."""

from ..errors import Notify, quietly
from .backend import Model, Settings
from .loading.local import LocalModel
from .loading.locating import locate


def find_model(name: str, settings: Settings, notify: Notify = quietly) -> Model:
    """The model of that name on the settings' server, or else here, downloaded if need be."""
    if settings.server:
        from .servers import find_served

        return find_served(name, settings, notify)
    return LocalModel(locate(name, notify), settings)
