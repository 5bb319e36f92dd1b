"""An agent from a user's Python file, read afresh at each use with the files that it imports."""

import hashlib
import importlib
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from lzproofs.agents.contract import Agent
from lzproofs.agents.snapshots import description, is_users
from lzproofs.errors import InputError
from lzproofs.files.documents import read_text

_importing = threading.RLock()


@dataclass(frozen=True)
class AgentFile:
    agent: Agent
    source: str
    imported: dict[str, str]  # the user's other files, by their paths as they would lie beside it
    description: str  # of the agent's functions and what they read, wherever the folder is


def read_agent(path: Path) -> AgentFile:
    source, file = read_text(path), path.resolve()
    module = ModuleType(f"lzproofs_agent_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    module.__file__ = str(file)
    with _importing, _own_imports(file.parent, module.__name__) as imported, blaming(path):
        sys.modules[module.__name__] = module
        exec(compile(source, str(file), "exec"), vars(module))
    found = getattr(module, "AGENT", None)
    if not isinstance(found, Agent):
        raise InputError(f"{path} must define AGENT, as Agent(...) or variant(...)")
    described = description(vars(found)).replace(str(file), "").replace(str(file.parent), "")
    plain = "start", "settle", "measures", "ranges"
    agent = replace(found, **{name: blaming(path)(getattr(found, name)) for name in plain})
    return AgentFile(agent, source, imported, described)


@contextmanager
def _own_imports(folder: Path, owner: str) -> Iterator[dict[str, str]]:
    """Let files in `folder` be imported, and afterwards give the sources of all the user's own.

    Those modules then move to names of their owner's. So the next agent reads its own `helper.py`,
    and an edited one is read again.
    """
    beside = {path.stem for path in folder.iterdir() if path.suffix == ".py" or path.is_dir()}
    beside -= {"__main__"}
    hidden = {name: sys.modules.pop(name) for name in _users() if name.split(".")[0] in beside}
    before, sources = set(sys.modules) | {owner}, dict[str, str]()
    # Python would take its compiled file for the source after an edit within the same second.
    earlier, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield sources
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = earlier
        for name in sorted(set(_users()) - before):
            private = f"{owner}_{name.replace('.', '_')}"
            sys.modules[private] = module = sys.modules.pop(name)
            for each in vars(module).values():
                if isinstance(each, type) and each.__module__ == name:
                    each.__module__ = private
            if module.__file__:
                place = name.replace(".", "/") + "/__init__" * hasattr(module, "__path__")
                sources[f"{place}.py"] = read_text(Path(module.__file__))
        sys.modules.update(hidden)


def _users() -> list[str]:
    """The names of the loaded modules that are Python files of the user's, or folders of them."""
    found = []
    for name, module in list(sys.modules.items()):
        space = vars(module) if type(module) is ModuleType else {}
        file = space.get("__file__") or next(iter(space.get("__path__", ())), None)
        if is_users(file) and Path(str(file)).suffix in (".py", ""):
            found.append(name)
    return [name for name in found if not name.startswith("lzproofs")]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """An error in a user's files, as one line. It serves as a decorator too."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.endswith(".py")]
        own = [frame for frame in own if is_users(frame.filename)]
        file = own[-1].filename if own and own[-1].filename != str(path.resolve()) else path
        place = f"{file}, line {own[-1].lineno}" if own else path
        late = isinstance(error, ImportError) and path.with_name(f"{error.name}.py").is_file()
        advice = " (import it at the top of the file)" * (late and "No module" in str(error))
        raise InputError(f"{place}: {type(error).__name__}: {error}{advice}") from error
