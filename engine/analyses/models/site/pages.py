"""Adds a site to a GitHub Pages branch, in a folder of its own. Nothing else on the branch is touched."""

import hashlib
import logging
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from engine.core.errors import UserError

ATTEMPTS = 3
GIT_SECONDS = 60
ON_GITHUB = re.compile(r"github\.com[:/]([\w.-]+)/([\w.-]+?)(?:\.git)?/?$")
CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def push(files: Mapping[str, bytes], name: str, repository: str, branch: str) -> str:
    """Where the site now is. Its folder is named by its content, so publishing it twice changes nothing."""
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:10]
    folder = "-".join(["model", *re.findall(r"[a-z0-9]+", name.lower()[:40]), digest])
    # Someone else may push in between. Starting afresh keeps their commit, where forcing would lose it.
    for _ in range(ATTEMPTS):
        try:
            with tempfile.TemporaryDirectory() as clone:
                _push_once(Path(clone), files, folder, repository, f"refs/heads/{branch}")
            return address(repository, branch, folder)
        except subprocess.CalledProcessError as error:
            logging.getLogger(__name__).warning("%s: %s", error.cmd, CREDENTIALS.sub("", error.stderr))
        except subprocess.TimeoutExpired:
            raise UserError("The site's repository did not answer in time. Try again later.") from None
        except FileNotFoundError:
            raise UserError("Publishing needs git, which is not installed where I run. Ask for a zip file.") from None
    raise UserError(
        "I could not push the site. Whoever runs me should check that I may write to DAWBOT_PAGES_BRANCH in "
        "DAWBOT_PAGES_REPOSITORY; the log has git's reason. I can send the site as a zip file instead."
    )


def address(repository: str, branch: str, folder: str) -> str:
    """The site's link on GitHub's own domain, or else its place. Neither holds the repository's credentials."""
    found = ON_GITHUB.search(repository)
    if not found:
        return f"{folder}/ on the {branch} branch"
    host = f"{found[1].lower()}.github.io"
    return f"https://{host}/{folder}/" if found[2].lower() == host else f"https://{host}/{found[2]}/{folder}/"


def _push_once(clone: Path, files: Mapping[str, bytes], folder: str, repository: str, ref: str) -> None:
    # The address goes by the environment, as other users can read a command's arguments.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_INDEX_FILE"}
    environment |= {"GIT_DIR": str(clone / ".git"), "GIT_WORK_TREE": str(clone), "GIT_TERMINAL_PROMPT": "0"}
    environment["PAGES"] = str(Path(repository).resolve()) if os.path.isdir(repository) else repository  # noqa: PTH112
    options = ["--config-env=remote.pages.url=PAGES", "-c", "user.name=dawbot", "-c", "user.email=dawbot@localhost"]

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", *options, *arguments],
            cwd=clone,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
            timeout=GIT_SECONDS,
        ).stdout

    git("init")
    if git("ls-remote", "pages", ref):
        git("fetch", "--depth=1", "pages", ref)
        git("reset", "FETCH_HEAD")
    (clone / folder).mkdir()
    for name, content in files.items():
        (clone / folder / name).write_bytes(content)
    git("add", "--force", folder)
    if git("diff", "--cached", "--name-only"):
        git("commit", "--no-gpg-sign", "--message", f"Add {folder}")
        git("push", "pages", f"HEAD:{ref}")
