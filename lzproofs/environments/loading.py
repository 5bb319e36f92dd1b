"""Loading an environment or an MDP from a built-in name, a file or a Python object."""

import inspect
import os
import re
from pathlib import Path
from typing import Any

from lzproofs import mdp as mdps
from lzproofs.environments import handwritten, tables
from lzproofs.environments.builtin import BUILT_IN
from lzproofs.environments.environment import Environment
from lzproofs.environments.world import MDPWorld, World
from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import fields, read_arrays, read_document, reading
from lzproofs.files.labels import case_rule
from lzproofs.mdp import MDP
from lzproofs.mdp.files import mdp_from_npz

SIZES = ("actions", "responses")
NOTES = ("name", "description")


def load_environment(source: Any) -> World:
    """A built-in name, a file, the object of a file, an `Environment` or an `MDP`, ready to run."""
    found = _load(source)
    name = str(source) if isinstance(source, str | os.PathLike) else "MDP"
    return MDPWorld(found, name) if isinstance(found, MDP) else found


def load_model(source: Any, case: str | None = None) -> MDP:
    """The MDP of anything that `load_environment` takes, or of a Gymnasium toy-text environment."""
    found = _load(source, case_rule(case))
    return found if isinstance(found, MDP) else found.mdp


def _load(source: Any, case: str | None = None) -> World | MDP:
    if isinstance(source, World | MDP):
        return source
    if isinstance(source, dict):
        return _from_document(source, "environment")
    if hasattr(getattr(source, "unwrapped", None), "P"):
        return MDP.from_gymnasium(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a name, a file, an Environment or an MDP, not {source!r:.60}")
    name = str(source).partition(":")[0].strip().lower().replace("_", "-")
    if isinstance(source, str) and name in BUILT_IN:
        return _built_in(name, source)
    if re.fullmatch(r"[\w-]*(:.*=.*)?", str(source)) and not os.path.isfile(source):
        raise unknown_name("environment", name, BUILT_IN)
    return _from_file(Path(source), case)


def _built_in(name: str, text: str) -> Environment | MDP:
    parameters = {}
    for item in filter(str.strip, text.partition(":")[2].split(",")):
        key, equals, value = item.partition("=")
        if not equals or key.strip() in parameters:
            raise InputError(f"{text}: give each parameter once, as in random:order=2,seed=7")
        parameters[key.strip()] = value.strip()
    known = list(inspect.signature(BUILT_IN[name]).parameters)
    if parameters and not known:
        raise InputError(f"{name} has no parameters")
    parameters = fields(parameters, name, optional=known)
    try:
        found = BUILT_IN[name](**parameters)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if isinstance(found, Environment):
        found.name = text.strip()
    return found


def _from_file(path: Path, case: str | None) -> Environment | MDP:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".toml", ".npz"):
        return mdps.read_mdp(path, case)
    if suffix == ".npz":
        arrays = read_arrays(path)
        document = {key: array if array.ndim else array.item() for key, array in arrays.items()}
    else:
        document = read_document(path)
    with reading(path):
        if suffix == ".npz" and {"p", "r"} & {key.lower() for key in document}:
            return mdp_from_npz(arrays)
        return _from_document(document, path.name)


def _from_document(document: dict[str, Any], name: str) -> Environment:
    if {"default", "exceptions"} & {str(key).strip().lower() for key in document}:
        given = fields(document, "the file", ("order", *SIZES), ("default", "exceptions", *NOTES))
        sizes = tables.sizes(given["order"], given["actions"], given["responses"])
        rules = given.get("default", {}), given.get("exceptions", [])
        given["transition"], given["reward"] = handwritten.expand(*sizes, *rules)
    else:
        given = fields(document, "the file", ("order", "transition", "reward"), (*SIZES, *NOTES))
    alphabets = given.get("actions"), given.get("responses")
    name = str(given.get("name", name))
    return Environment(given["order"], given["transition"], given["reward"], *alphabets, name=name)
