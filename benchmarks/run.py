"""Run every benchmark, or those that are named, one after another.

    python benchmarks/run.py FOLDER [NAME]...

FOLDER holds the inputs: unpacked source distributions, such as Django-5.2, and clones with their history, named
OWNER+NAME. They are only read. `python` and `selection` install some of the distributions with pip and run their tests,
once: what they record is kept in FOLDER. Nothing else is downloaded but the embedding model.

A benchmark whose inputs or programs are missing says which, and the exit status is then 1. With --list, that is all
that is said. `typescript` needs version 5 of that package on NODE_PATH. The peers are timed if `enola` and
`code-review-graph` are on PATH.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scratch import run, tenure_program

HERE = Path(__file__).resolve().parent
CLONE = re.compile(r"([\w.-]+\+([\w.-]+))(?:@(\w+))?")
DISTRIBUTION = re.compile(r"\w+-\d[\d.]*")

HONO, ZOD = "honojs+hono@28a9c128", "colinhacks+zod@e516c3baf"
LAZYGIT, GSON = "jesseduffield+lazygit@ea91639", "google+gson@9835b6f"
MYBATIS = "mybatis+mybatis-3@69ee03634a"
WERKZEUG = "pallets+werkzeug@1b00618e"
SAMPLED = {
    "c-jq": "jqlang+jq@579e6f7",
    "cpp-ninja": "ninja-build+ninja@fc6bb98",
    "csharp-fluentvalidation": "FluentValidation+FluentValidation@ea299fe",
    "kotlin-kotlinpoet": "square+kotlinpoet@be2de91",
    "php-koel": "koel+koel@41cab99",
    "ruby-rubygems.org": "rubygems+rubygems.org@3c8ea0d",
    "rust-bat": "sharkdp+bat@2ba8db9",
    "swift-alamofire": "Alamofire+Alamofire@7595cbc",
}
TIMED = [
    *("BookStackApp+BookStack@6f1c54d", "miniflux+v2@106cdd0", "BurntSushi+ripgrep@3fce3b5", ZOD, HONO, LAZYGIT, GSON),
    *(MYBATIS, "square+okhttp@1682d9bac", "jellyfin+jellyfin@c3ed1407ca"),
    *(clone for name, clone in SAMPLED.items() if name not in ("php-koel", "rust-bat")),
]
RECORDED = ("click-8.1.8 jinja2-3.1.6 sqlparse-0.5.3", "marshmallow-3.26.1 mistune-3.1.3 pyasn1-0.6.1")
TESTS_NEED = {"jinja2-3.1.6": "trio", "marshmallow-3.26.1": "simplejson"}
LEARNED = (
    "pallets+click pallets+werkzeug colinhacks+zod expressjs+express digitalservicebund+digitalcheck-dito"
    " cisagov+manage.get.gov",
    "thomvaill+log4brains alphagov+govuk-aws home-assistant+architecture konflux-ci+architecture"
    " ministryofjustice+modernisation-platform",
    "sissbruecker+linkding thedevs-network+kutt sahat+hackathon-starter",
)
DISCUSSED = (
    "BurntSushi+ripgrep colinhacks+zod honojs+hono psycopg+psycopg pytest-dev+pytest typeorm+typeorm"
    " bitcoin-data+github-metadata-backup-bitcoin-core-gui bitcoin-data+github-metadata-backup-bitcoin-core-secp256k1"
)
RULED = " ".join(name.replace("/", "+") for name in json.loads((HERE / "drift_labels.json").read_bytes()))
ASKED = {
    chosen: " ".join(origin.replace("/", "+") for origin, _ in repositories.values())
    for chosen, repositories in json.loads((HERE / "savings_repositories.json").read_bytes()).items()
}
PEERS = " ".join(f"--{name} {path}" for name in ("enola", "code-review-graph") if (path := shutil.which(name)))

# In a command, OWNER+NAME@COMMIT is checked out under WORK, and INPUTS is the folder. What follows # is needed too.
BENCHMARKS = {
    "python": [
        *(
            f"callgraph/record.py {project} --if-missing --needs pytest==8.3.5 {TESTS_NEED.get(project, '')}"
            for project in " ".join(RECORDED).split()
        ),
        *(f"callgraph/accuracy.py {each}" for each in RECORDED),
    ],
    "typescript": [
        f"callgraph/score_typescript.cjs {clone} {source} EDGES # node"
        for clone, source in (
            (HONO, "src"),
            (ZOD, "packages/zod/src"),
            ("excalidraw+excalidraw@4872083", "packages"),
            ("typeorm+typeorm@281bfba", "src"),
        )
    ],
    "go": [f"callgraph/score_go.py yuin+goldmark@6ed00da {LAZYGIT} # go"],
    "java": [f"callgraph/score_java.py jhy+jsoup@46b6208 {GSON} {MYBATIS} # javac"],
    "sampled": [
        f"callgraph/sample.py {clone} --score callgraph/labels/{name}-{clone.partition('@')[2]}.jsonl"
        for name, clone in SAMPLED.items()
    ],
    "selection": [
        "selection.py flask-3.1.0 --needs pytest<9 asgiref",
        "selection.py marshmallow-3.26.1 --needs pytest<9 simplejson",
    ],
    "start-files": ["start_files.py expressjs+express@a3714473"],
    "savings": [f"savings.py INPUTS --set first # {ASKED['first']}"],
    "savings-fresh": [f"savings.py INPUTS --set fresh # {ASKED['fresh']}"],
    "savings-third": [f"savings.py INPUTS --set third # {ASKED['third']}"],
    "learning": [f"learning.py {each}" for each in LEARNED],
    "check": ["replay.py pallets+click pallets+werkzeug pallets+flask expressjs+express"],
    "drift": [f"drift.py {RULED}"],
    "search": [f"search.py WORK # encode+httpx@ae1b9f66 {WERKZEUG} {HONO}", "search_recall.py"],
    "cosqa": ["search_cosqa.py Jun-jie-Huang+CoCLR@14ebcacf WORK/cosqa"],
    "extraction": [f"extraction.py INPUTS # {DISCUSSED}"],
    "graph-speed": [f"speed.py Django-5.2 --ten-times {PEERS}"],
    "language-speed": [f"languages.py {' '.join(TIMED)}"],
    "learning-speed": [f"learning_speed.py {each}" for each in LEARNED[0].split()[1:4]],
    "search-speed": ["search_speed.py Django-5.2"],
    "hook-speed": ["hooks.py Django-5.2 --runs 9"],
    "memory-speed": ["memory.py", "memory.py --files"],
    "server-search": ["hosted_search.py"],
    "organisation": [f"organisation.py {WERKZEUG} pallets+flask@2ac89889 redirect --bases 300"],
    "load": ["load.py"],
    "protocols": ["protocols.py --schemathesis st # st", "protocols.py --conformance conformance # conformance"],
    "limits": ["limits.py", "growth.py"],
    "soak": ["soak.py --minutes 60"],
}


def missing(command, inputs):
    words, _, also = (part.split() for part in command.partition("#"))
    files = {word.partition("@")[0] for word in words + also if CLONE.fullmatch(word) or DISTRIBUTION.fullmatch(word)}
    programs = {word for word in also if word.isalpha()}
    return {name for name in files if not (inputs / name).exists()} | {
        name for name in programs if not shutil.which(name)
    }


def resolved(word, inputs, work):
    if (clone := CLONE.fullmatch(word)) and clone[3]:
        if not (tree := work / clone[2]).exists():
            run("git", "clone", "--quiet", "--shared", "--no-checkout", inputs / clone[1], tree)
            run("git", "-C", tree, "checkout", "--quiet", "--detach", clone[3])
        return str(tree)
    if clone or DISTRIBUTION.fullmatch(word):
        return str((inputs / word).resolve())
    return word.replace("INPUTS", str(inputs)).replace("WORK", str(work))


def prepared(command, inputs, work):
    words, _, also = ([resolved(word, inputs, work) for word in part.split()] for part in command.partition("#"))
    if "EDGES" in words:
        edges = work / "edges.jsonl"
        edges.write_text(run(tenure_program(), "-C", words[1], "export", "graph"), encoding="utf-8")
        words[words.index("EDGES")] = str(edges)
    return ["node" if "node" in also else sys.executable, *words]


def succeeds(command, inputs, work):
    print(f"\n$ {command.partition('#')[0].strip()}", flush=True)
    try:
        arguments = prepared(command, inputs, work)
    except SystemExit as failure:  # such as a clone without the commit, which must not stop the other benchmarks
        print(failure, file=sys.stderr, flush=True)
        return False
    return subprocess.run(arguments, cwd=HERE, check=False).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--list", action="store_true", help="run nothing, and say what is missing")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}")
    inputs, not_run = options.folder.resolve(), []
    for name in options.names or BENCHMARKS:
        print(f"\n## {name}", flush=True)
        if lacking := sorted(set().union(*(missing(command, inputs) for command in BENCHMARKS[name]))):
            print(f"Not run, for lack of: {', '.join(lacking)}")
            not_run.append(name)
        elif not options.list:
            start = time.monotonic()
            with tempfile.TemporaryDirectory(prefix="tenure-benchmark-") as work:
                results = [succeeds(command, inputs, Path(work)) for command in BENCHMARKS[name]]
            print(f"({time.monotonic() - start:,.0f} s)", flush=True)
            not_run += [] if all(results) else [name]
    sys.exit(f"\nFailed or not run: {', '.join(not_run)}" if not_run else 0)


if __name__ == "__main__":
    main()
