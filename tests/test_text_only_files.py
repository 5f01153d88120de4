from tenure import Tenure


def test_a_file_in_another_language_is_found_by_search_and_counted_by_index(repo):
    files = {
        "app.py": "def main(): ...\n",
        "lib/billing.ex": "defmodule Billing do\n  def prorate_invoice(days), do: days\nend\n",
        "lib/mail.ex": "defmodule Mail do\nend\n",
        "Dockerfile": "FROM scratch\n",
        "gone.lua": "return 1\n",
        "logo.png": b"\x89PNG\0",
        "yarn.lock": "left-pad\n",
        ".env": "TOKEN=1\n",
    }
    repo.write(files).commit()
    tenure = Tenure(repo.write({"gone.lua": None}).root)
    result = tenure.index()
    assert (result.text_files, result.text_share, result.text_suffixes) == (3, 0.75, {".ex": 2, "Dockerfile": 1})
    assert result.render().splitlines() == [
        "Indexed 1 file: 1 symbol, 0 edges.",
        "Searchable as text only: 3 files, 75% of all (2 .ex, 1 Dockerfile).",
    ]
    assert tenure.search("prorate invoice").hits[0].path == "lib/billing.ex"
