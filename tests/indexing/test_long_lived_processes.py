import gc
import weakref

from tenure import Tenure
from tenure.graph.link.mentions import Mention


class Circle:
    def __init__(self):
        self.own = self


def test_a_process_that_keeps_indexing_still_frees_its_old_garbage(repo):
    tenure, thresholds, circle = Tenure(repo.root), gc.get_threshold(), Circle()
    is_alive = weakref.ref(circle)
    gc.collect()
    del circle
    gc.set_threshold(100_000)  # as in the MCP server
    try:
        for turn in range(3):
            repo.write({f"m{number}.py": f"A = {turn}, {number}\n" for number in range(20)})
            tenure.index()
    finally:
        gc.set_threshold(*thresholds)
    assert is_alive() is None


def test_what_one_file_needs_to_be_linked_is_freed_without_the_collector(repo):
    repo.write({"a.py": "def make(x): return x\nmake(1).real.conjugate()\n"})
    gc.collect()
    gc.disable()
    try:
        assert Tenure(repo.root).index().edges
        assert not [each for each in gc.get_objects() if type(each) is Mention]
    finally:
        gc.enable()


def test_what_a_process_remembers_of_the_graph_follows_every_change(repo, make_repo):
    def users(project):
        return sorted({each.path for each in project.impact(["base"]).dependents})

    base, user = {"base.py": "def base(): pass\n"}, "from base import base\nbase()\n"
    one = Tenure(repo.write(base | {"a.py": user}).root)
    other = Tenure(make_repo("other").write(base | {"z.py": user}).root)
    assert [users(each) for each in (one, one, other, one)] == [["a.py"], ["a.py"], ["z.py"], ["a.py"]]
    repo.write({"b.py": user})
    assert users(one) == ["a.py", "b.py"]
    repo.write({"a.py": None})
    assert users(one) == ["b.py"]
    repo.write({"b.py": f"\n\n{user}".encode()})
    assert [each.use_line for each in one.impact(["base"]).dependents] == [4]
