"""The Hugging Face Hub and its cache. A `hub_id` may end in @REVISION."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import ModelError
from . import model_files
from .model_files import ADAPTER_CONFIG, CONFIG, TOKENIZER_CONFIG
from .weights import read_part

TIMEOUT_SECONDS = 8
_LOG_IN = "`hf auth login`"


class Preview(NamedTuple):
    """What is known of a repository before it is downloaded."""

    megabytes: int
    """The size of the download, or 0 if the Hub does not say."""
    adapter_config: Path | None
    """If it is an adapter, the file that names its base."""


def cached(hub_id: str) -> Path | None:
    """The model's folder, if all of it is in the cache. Never touches the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        configs = [
            try_to_load_from_cache(**_address(hub_id), filename=name)
            for name in (CONFIG, ADAPTER_CONFIG)
        ]
    except HFValidationError as error:
        raise ModelError(f"'{hub_id}' is not a folder, a known model or a Hub id.") from error
    folder = next((Path(config).parent for config in configs if isinstance(config, str)), None)
    if folder is None:
        return None
    # Without this file a tokenizer loads, and may be wrong. The cache notes if there is none.
    unsettled = try_to_load_from_cache(**_address(hub_id), filename=TOKENIZER_CONFIG) is None
    return None if unsettled or model_files.missing_part(model_files.names_in(folder)) else folder


def download(hub_id: str) -> Path:
    """Fetch the files that load, and no others, into the cache. Returns their folder."""
    from huggingface_hub import errors

    with _naming_the_cause(hub_id):
        names = _files(hub_id)
        if CONFIG in names:
            config = read_part(hub_id, model_files.read_json, _fetch(hub_id, CONFIG))
            model_files.check_not_quantised(hub_id, config)
        if TOKENIZER_CONFIG not in names:
            with suppress(errors.EntryNotFoundError):  # asking makes the cache note its absence
                _fetch(hub_id, TOKENIZER_CONFIG)
        paths = [_fetch(hub_id, name) for name in names]
    return paths[0].parent


def preview(hub_id: str) -> Preview:
    """Ask the Hub about a repository, without fetching any weights."""
    with _naming_the_cause(hub_id):
        sizes = _files(hub_id)
        config = _fetch(hub_id, ADAPTER_CONFIG) if model_files.is_adapter(sizes) else None
        return Preview(math.ceil(sum(size or 0 for size in sizes.values()) / 1e6), config)


def megabytes_fetched(hub_id: str) -> int:
    """How much of a model is in the cache, while it downloads."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    folder = repo_folder_name(repo_id=_address(hub_id)["repo_id"], repo_type="model")
    fetched = 0
    for path in Path(constants.HF_HUB_CACHE, folder).glob("blobs/*"):
        with suppress(FileNotFoundError):  # a finished file is renamed
            fetched += path.stat().st_size
    return fetched // 10**6


def _address(hub_id: str) -> dict[str, Any]:
    repository, _, revision = hub_id.partition("@")
    return {"repo_id": repository, "revision": revision or None}


def _fetch(hub_id: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(**_address(hub_id), filename=name, etag_timeout=TIMEOUT_SECONDS))


def _files(hub_id: str) -> dict[str, int | None]:
    """The files that load, and their sizes. Weights are last: a cut-off download lacks them."""
    from huggingface_hub import HfApi

    info = HfApi().model_info(**_address(hub_id), files_metadata=True, timeout=TIMEOUT_SECONDS)
    sizes = {file.rfilename: file.size for file in info.siblings or [] if "/" not in file.rfilename}
    model_files.check_whole(hub_id, sizes)
    index = [name for name in sizes if name == model_files.index_name(sizes)]
    needed = [*model_files.setting_names(sizes), *index, *model_files.weight_names(sizes)]
    return {name: sizes[name] for name in needed}


@contextmanager
def _naming_the_cause(hub_id: str) -> Iterator[None]:
    """Turn any failure to reach the Hub into a message that says why."""
    from huggingface_hub import errors

    try:
        yield
    except ModelError:
        raise
    except errors.GatedRepoError as error:
        raise ModelError(f"{hub_id} is gated. Accept its terms, then {_LOG_IN}.") from error
    except errors.RevisionNotFoundError as error:
        repository, revision = _address(hub_id).values()
        raise ModelError(f"{repository} has no branch, tag or commit '{revision}'.") from error
    except Exception as error:  # the HTTP client's own errors share no base class with OSError
        raise ModelError(_cause(hub_id, error)) from error


def _cause(hub_id: str, error: BaseException) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, errors.HfHubHTTPError):
        return _refusal(hub_id, error.response.status_code)
    if "Timeout" in type(error).__name__:
        return f"The Hugging Face Hub did not answer in time, so {hub_id} was not downloaded."
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return f"Cannot save the download of {hub_id}: {error.strerror}."
    return (
        f"{hub_id} is not wholly on this machine, and there is no network connection to the "
        "Hugging Face Hub to download it."
    )


def _refusal(hub_id: str, status: int) -> str:
    if status in (401, 404):  # the Hub does not tell a private model from one that is not there
        sought = "name or revision" if "@" in hub_id else "name"
        return (
            f"Unknown model '{hub_id}': there is no such folder, and the Hugging Face Hub shows "
            f"no model of that {sought} (HTTP {status}). "
            f"If it is private, log in with {_LOG_IN}."
        )
    reason = {
        403: f"access is forbidden. If you have been given access, log in with {_LOG_IN}",
        429: f"its rate limit is reached. Wait a few minutes, or raise the limit with {_LOG_IN}",
    }.get(status, "try again later")
    return f"The Hugging Face Hub would not serve {hub_id} (HTTP {status}): {reason}."
