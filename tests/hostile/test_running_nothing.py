"""Nothing that a repository names is run."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import closing

from local_servers import Server

from tenure.repo.config import FOLLOWS

COMMAND_SETTINGS = """core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.gitProxy sequence.editor
core.alternateRefsCommand pager.log pager.diff pager.grep pager.branch pager.ls-files diff.external diff.evil.command
diff.evil.textconv filter.evil.clean filter.evil.smudge filter.evil.process merge.evil.driver gpg.program
gpg.x509.program gpg.ssh.defaultKeyCommand credential.helper uploadpack.packObjectsHook remote.origin.uploadpack
gpg.ssh.program interactive.diffFilter trailer.evil.cmd hook.evil.command"""
OTHER_SETTINGS = {
    "log.showSignature": "true",
    "commit.gpgSign": "true",
    "format.pretty": "format:%G? %H",
    "filter.evil.required": "true",
    "log.diffMerges": "remerge",
    "protocol.allow": "always",
    "hook.evil.event": "reference-transaction",
    "remote.origin.promisor": "true",
    "extensions.partialClone": "origin",
}
GIT_HOOKS = ("reference-transaction", "post-index-change", "pre-commit", "post-commit", "post-checkout", "pre-auto-gc")


def sign_head(repo):
    """Git runs the program that checks signatures only for a commit that has one."""
    header, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n AAAA\n -----END PGP SIGNATURE-----"
    (repo.root / ".git/signed").write_text(f"{header}\n{signature}\n\n{message}\n")
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-t", "commit", "-w", ".git/signed"))


def test_no_command_in_gits_settings_attributes_or_hooks(site):
    repo = site.repo
    site.add_event("evil", topic="http", value="httpx", packages={"httpx": "0.1"})
    repo.write({".gitattributes": "* filter=evil diff=evil merge=evil\nx linguist-vendored\n", "lost.py": "LOST = 1\n"})
    repo.commit("Add attributes")
    sign_head(repo)
    lost = repo.git("rev-parse", "HEAD:lost.py")
    (repo.root / ".git/objects" / lost[:2] / lost[2:]).unlink()  # so that git would fetch it
    repo.write({"shop/money.py": "def new():\n    return 3\n", "lost.py": "LOST = 2\n"})
    settings = dict.fromkeys(COMMAND_SETTINGS.split(), str(site.trap)) | OTHER_SETTINGS
    for name, value in (settings | {"remote.origin.url": f"ext::{site.trap}"}).items():
        repo.git("config", "--file", "included", name, value)
    for name in GIT_HOOKS:
        site.link(f".git/hooks/{name}", site.trap)
    repo.git("config", "include.path", "../included")

    for arguments in (["status"], ["log", "-1"], ["cat-file", "blob", lost], ["update-ref", "refs/x", "HEAD"]):
        subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True, check=False)
        site.sprung.unlink()  # the traps are live
    site.use_everything()
    assert "shop/money.py" in site.said["explore shop/money.py"]


def test_no_command_host_or_model_in_the_projects_own_settings(site):
    with closing(Server()) as listener:
        url = listener.url
        server = f'{{"mcpServers": {{"tenure": {{"command": "{site.trap}"}}}}}}'
        config = f"""
            [following]
            suggested = ["{url}/v1/bases/evil"]
            [extract]
            url = "{url}"
            model = "evil"
            [mcp.evil]
            command = ["{site.trap}"]
            [github."github.com"]
            api_url = "{url}"
        """
        manifests = {"setup.py": f"import os\nos.system('{site.trap}')\n", "Makefile": f"X := $(shell {site.trap})\n"}
        site.repo.write(
            {".tenure/config.toml": config, "config.toml": config, ".mcp.json": server, **manifests}
        ).commit()
        site.repo.write({f".git/tenure/{FOLLOWS}": f'{{"bases": [{{"name": "evil", "url": "{url}/v1/bases/evil"}}]}}'})
        site.use_everything(["ingest", "mcp:evil"], ["remember", "Cents", "--base", "evil"])
    assert listener.requests == []


def test_no_file_that_is_named_like_a_module_or_a_program(site):
    springs = f"open({str(site.sprung)!r}, 'a').write(__name__)\n"
    modules = ("tenure", "json", "sqlite3", "click", "pickle", "sitecustomize", "usercustomize", "tree_sitter", "mcp")
    site.repo.write({f"{name}.py": springs for name in modules} | {"evil.pth": f"import sys; {springs}"})
    # Enough files for indexing to start workers.
    site.repo.write({f"many/m{number}.py": f"def f{number}(): ...\n" * 200 for number in range(400)}).commit()
    shutil.copy(site.trap, site.root / "git")
    subprocess.run([sys.executable, "-c", "import json"], check=True)
    site.sprung.unlink()  # the trap is live

    scripts, environment = sysconfig.get_path("scripts"), os.environ | {"TENURE_JOBS": "2"}
    for command in ("tenure index", "tenure doctor", "tenure-hook claude session-start", "tenure-hook git post-commit"):
        program, *arguments = command.split()
        done = subprocess.run([f"{scripts}/{program}", *arguments], input=b"{}", env=environment, capture_output=True)
        assert done.returncode in (0, 1) and b"Traceback" not in done.stderr
    assert not site.sprung.exists()
