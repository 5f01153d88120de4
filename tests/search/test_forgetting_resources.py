from contextlib import closing

from tenure import Tenure
from tenure.repo.project import find_project
from tenure.search.passages import vector_file


def test_a_forgotten_resource_takes_the_vectors_of_all_its_versions_with_it(repo, model):
    tenure = Tenure(repo.root)

    def vectors():
        with closing(vector_file(find_project(repo.root))) as file:
            return file.count()

    tenure.ingest(content="Refunds need two approvals before they are paid.", name="kept.md")
    tenure.embed()
    for text in ("The merger closes in March, if the board agrees.", "The merger is off, since the board said no."):
        tenure.ingest(content=text, name="plans.md")
        tenure.embed()
    assert vectors() > 1
    tenure.forget("plans.md")
    assert vectors() == 1
