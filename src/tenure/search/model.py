"""Which embedding model the user chose, where it is kept, and how it is fetched. A repository has no say in it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tenure.model.errors import InvalidInputError, ModelError
from tenure.repo import model_files
from tenure.repo.project import user_folder
from tenure.repo.user_config import user_config_path, user_settings

DEFAULT = "Xenova/all-MiniLM-L6-v2"
VARIABLE = "TENURE_MODEL"
OFF = "none"

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class Model(NamedTuple):
    name: str
    """As the user wrote it."""
    folder: Path
    is_from_hub: bool

    @property
    def is_fetched(self) -> bool:
        return model_files.is_complete(self.folder)


def chosen_model() -> Model | None:
    """None if the user has switched embeddings off."""
    variable = os.environ.get(VARIABLE, "").strip()
    name = variable or (user_settings("search").only("model").get("model", str) or "").strip() or DEFAULT
    if name.lower() == OFF:
        return None
    if os.path.isabs(folder := os.path.expanduser(name)):
        return Model(name, Path(folder), False)
    if _HUB_NAME.fullmatch(name):
        return Model(name, user_folder() / "models" / name.replace("/", "--"), True)
    # A relative folder would be looked for in whatever repository Tenure is run in.
    raise InvalidInputError(
        f"{VARIABLE if variable else f'The model in {user_config_path()}'} cannot be {name[:200]!r}.",
        f"Give a name on the model hub such as {DEFAULT}, the full path of a folder, or {OFF}.",
    )


def absence(model: Model, *, is_served: bool = False) -> ModelError:
    """Why a model that is not fetched cannot be used."""
    if is_served:
        return ModelError("The server has no embedding model yet.", "Its log says why, if that lasts.")
    if model.is_from_hub:
        return ModelError("The embedding model is not downloaded yet.", "`tenure embed` fetches it.")
    wanted = f"{model_files.TOKENIZER} and one of {', '.join(model_files.WEIGHTS)}"
    return ModelError(f"There is no embedding model in {model.folder}.", f"The folder needs {wanted}.")


def fetch(model: Model) -> None:
    """Download the model. Its folder appears whole or not at all."""
    if not model.is_from_hub:
        raise absence(model)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import httpx2
    from huggingface_hub import HfApi

    # The default model is public, so the user's token is not sent for it.
    hub = HfApi(token=False if model.name == DEFAULT else None)
    try:
        listing = hub.model_info(model.name, revision=_DEFAULT_REVISION if model.name == DEFAULT else None, timeout=10)
        offered = {file.rfilename for file in listing.siblings or ()}
        weights = [name for name in model_files.WEIGHTS if name in offered][:1]
        if not weights or model_files.TOKENIZER not in offered:
            problem = f"{model.name} has no ONNX weights with a {model_files.TOKENIZER}."
            raise ModelError(problem, f"Choose a model that has, such as {DEFAULT}.")
        with model_files.staged(model.folder) as folder:
            for name in (model_files.TOKENIZER, *offered.intersection(model_files.SETTINGS), *weights):
                hub.hf_hub_download(model.name, name, revision=listing.sha, local_dir=folder)
    except (httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise ModelError(
            f"Cannot download the embedding model {model.name}: {cause}.",
            f"Search goes by keyword meanwhile. Run `tenure embed` when online, or set {VARIABLE} to a model's folder.",
        ) from error
