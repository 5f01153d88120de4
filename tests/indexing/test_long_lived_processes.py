import gc
import weakref

from tenure import Tenure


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
