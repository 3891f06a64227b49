"""Executing one notebook through papermill, in a private kernel of this interpreter."""

from __future__ import annotations

import asyncio
import copy
import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakSet

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from calibayes.book.sources import BuildError
from calibayes.simulate import Settings

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Files in the working folder must not shadow modules: a report runs among the user's files.
_COMMAND = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
_COMMAND += ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]

_log = logging.getLogger(__name__)
_managers: WeakSet[Any] = WeakSet()


class _Relay:
    """Passes a kernel's progress lines and warnings on to our own standard error."""

    def __init__(self, chapter: str) -> None:
        self._chapter = chapter

    def write(self, text: str) -> None:
        for line in text.splitlines():
            _log.info("  %s: %s", self._chapter, line)

    def flush(self) -> None:
        pass


def _manager_class(folder: Path, environment: dict[str, str]) -> type[AsyncKernelManager]:
    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # Sockets in a private folder open no port, but their paths have to be short.
            if os.name == "posix" and len(bytes(folder)) < 90:
                options |= {"transport": "ipc", "ip": str(folder / "k")}
            super().__init__(connection_file=str(folder / "connection.json"), **options)
            _managers.add(self)

        @property
        def kernel_spec(self) -> KernelSpec:
            # A kernel that the user has registered as "python3" may belong to another environment.
            return KernelSpec(argv=_COMMAND, language="python", env=environment)

        async def interrupt_kernel(self) -> None:  # type: ignore[override]
            """Shutting down starts with an interrupt, which an idle kernel would log as an error."""

    return Manager


def execute(
    chapter: str, notebook: NotebookNode, parameters: Mapping[str, Any], settings: Settings
) -> NotebookNode:
    """The notebook with its outputs, or a :class:`BuildError` that names the chapter and the cause."""
    # We have checked the parameters already, and papermill's own reading of them is looser.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        environment = {**_ONE_THREAD, **settings.environment(), "IPYTHONDIR": folder}
        try:
            return papermill.execute_notebook(
                copy.deepcopy(notebook),
                None,
                parameters=dict(parameters),
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=_Relay(chapter),
                kernel_manager_class=_manager_class(Path(folder), environment),
                shutdown_kernel="graceful" if settings.jobs != 1 else "immediate",
                start_timeout=300,
            )
        except papermill.PapermillExecutionError as error:
            raise BuildError(f"{chapter}: {_cause(error)}") from None
        except DeadKernelError:
            raise BuildError(f"{chapter}: its kernel died, perhaps for lack of memory.") from None


def _cause(error: Any) -> str:
    if error.ename in ("ClaimFailure", "InputError", "WriteError", "CalibayesError", "BuildError"):
        return error.evalue
    if error.ename.endswith("MemoryError"):
        return "there is not enough memory for these parameters."
    traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    return f"a cell raised {error.ename}: {error.evalue}\n{traceback}"


def stop_all() -> None:
    """Kill the kernels that other threads are waiting for, with their workers."""
    for manager in list(_managers):
        if manager.provisioner:
            asyncio.run(manager.provisioner.kill())
