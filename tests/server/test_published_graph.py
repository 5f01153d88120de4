from tenure.graph import open_graph


def test_a_base_with_nothing_published_has_an_empty_graph(replica):
    with open_graph(replica.base("shop")) as graph:
        assert graph.counts() == (0, 0, 0)
        assert (graph.find("total"), graph.files(), graph.packages(), graph.listing.paths) == ([], [], {}, [])
    assert not replica.cache.exists()
