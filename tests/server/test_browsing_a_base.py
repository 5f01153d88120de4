def test_a_base_with_no_graph_is_browsed_and_settled_through_any_replica(replica, other_replica):
    old = replica("shop", "remember", text="Use requests", topic="http", value="requests", since="2020-01-01").fact
    move = replica("shop", "remember", text="We moved from requests to httpx", since="2023-01-01").fact
    assert [fact.id for fact in other_replica("shop", "timeline", as_of="2021-01-01").facts] == [old.id]
    assert [fact.id for fact in other_replica("shop", "show", id=old.id).successors] == [move.id]
    # With no graph it is not known that no use remains.
    assert [(fact.id, left) for fact, left in other_replica("shop", "migrations").migrations] == [(move.id, None)]
    assert other_replica("shop", "recall", query="requests").remaining == []
    replica("shop", "retract", id=move.id)
    assert other_replica("shop", "undo", id=move.id).fact.status == "current"
    assert [fact.id for fact in replica("shop", "timeline").facts] == [move.id]


def test_the_inbox_comes_whole_or_in_pages_of_each_status(replica):
    replica("shop", "remember", text="Use MySQL", topic="database", value="mysql")
    replica("shop", "remember", text="Back up with mysqldump", topic="backup", value="dump", depends_on=["database"])
    replica("shop", "remember", text="Use PostgreSQL", topic="database", value="postgres")
    for tool in ("Kafka", "Redis", "Vault"):
        replica("shop", "extract", content=f"We decided to use {tool} because it is simple.")
    uncertain, *proposed = replica("shop", "review").facts
    assert replica("shop", "review", page_size=2).facts == [uncertain, *proposed[:2]]
    assert replica("shop", "review", status="proposed", offset=2).facts == proposed[2:]
    counted = replica("shop", "review", page_size=0)
    assert (counted.facts, counted.counts) == ([], {"uncertain": 1, "proposed": 3})
    assert "3 proposed" in counted.render()
