"""Fetches the bundles that the converter asks for, and keeps them current."""

import logging
import os
import tempfile
import time
import weakref
from glob import glob
from pathlib import Path
from threading import RLock, Thread

from ._errors import RegistryAway
from ._native import Reader
from ._registry import Registry, Reply

log = logging.getLogger("compound_registry")
_running: "weakref.WeakSet[Bundles]" = weakref.WeakSet()


class Bundles:
    def __init__(
        self, reader: Reader, registry: Registry, folder: Path | None, period: float
    ) -> None:
        self._reader, self._registry, self._folder, self._period = reader, registry, folder, period
        self._urls = registry.urls
        self._is_in_touch = True
        # Saved bundles that the registry has since refused us. A read-only folder still has them.
        self._refused: set[str] = set()
        self.failed_requests = 0
        self.start()

    def start(self) -> None:
        # A new one, since a child of `fork` may have got the old one locked.
        self._accepting = RLock()
        # With a weak reference, the thread ends when its deserializer is dropped.
        arguments = (weakref.ref(self), self._period)
        Thread(target=_keep_current, args=arguments, name="compound", daemon=True).start()
        _running.add(self)

    def supply(self, path: str, etag: str | None, file_name: str) -> None:
        """From the registry, or while that is away from the folder."""
        try:
            self._fetch(path, etag, file_name)
        except RegistryAway as error:
            saved = self._folder and self._folder / file_name
            with self._accepting:
                # The registry may have answered another thread, and the file may be older.
                if any(held == path for held, *_ in self._reader.held([])):
                    return
                if not saved or not saved.is_file() or file_name in self._refused:
                    raise
                reply = Reply(200, None, saved.read_bytes())
                if self._accept(path, file_name, reply)[0] != "bundle":
                    raise RegistryAway(f"{error}, and {saved} is damaged") from error
            log.warning("starting with the bundle in %s: %s", saved, error)

    def revalidate(self) -> None:
        failure = None
        saved = glob("*.json", root_dir=self._folder) if self._folder else []
        for request in self._reader.held(saved):
            try:
                self._fetch(*request)
            # A token provider may raise anything, and the thread must live to see a revocation.
            except Exception as error:  # noqa: BLE001
                failure = error
        if failure and self._is_in_touch:
            log.warning("going on with the last mapping: %s", failure)
        self._is_in_touch = failure is None

    def _accept(self, path: str, file_name: str, reply: Reply) -> tuple[str, str]:
        with self._accepting:
            answer, text = self._reader.accept(path, *reply)
            if answer == "refusal" or reply.status in (401, 403):
                self._refused.add(file_name)
        for warning in text.splitlines() if answer == "bundle" else ():
            log.warning("%s", warning)
        return answer, text

    def _fetch(self, path: str, etag: str | None, file_name: str) -> None:
        reasons = []
        urls = self._urls
        for position, url in enumerate(urls):
            try:
                reply = self._registry.get(f"{url}/{path}", etag)
                answer, reason = self._accept(path, file_name, reply)
            except RegistryAway as error:
                answer, reason = "none", str(error)
            if answer != "none":
                self._urls = urls[position:] + urls[:position]
                if self._folder and answer != "unchanged":
                    _store(self._folder / file_name, reply.body if answer == "bundle" else None)
                return
            reasons.append(f"{url}: {reason}")
        self.failed_requests += 1
        raise RegistryAway(f"no answer from the registry at {'; '.join(reasons)}")


def _store(file: Path, bundle: bytes | None) -> None:
    try:
        file.unlink(missing_ok=True) if bundle is None else _replace(file, bundle)
    except OSError as error:
        log.error("cannot keep %s current: %s", file, error)


def _replace(file: Path, bundle: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(bundle)
        os.replace(draft.name, file)
    except OSError:
        # A full disk must not leave an outdated mapping to start with.
        file.unlink(missing_ok=True)
        raise


def _keep_current(reference: "weakref.ref[Bundles]", period: float) -> None:
    while True:
        time.sleep(period)
        bundles = reference()
        if bundles is None:
            return
        bundles.revalidate()
        del bundles


def _restart_threads() -> None:
    for bundles in list(_running):
        bundles.start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_threads)
