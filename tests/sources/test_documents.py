import base64
import io
import zipfile

import docx
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tenure import InvalidInputError

KEY = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\nc2VjcmV0Ym9keQ\n-----END RSA PRIVATE KEY-----"


def places(resource):
    return [(each.line or each.page, each.heading) for each in resource.sections]


def pdf(*pages, bookmarks=False, **options):
    """Each page is a list of (size, text), or None for a picture."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0)
        for at, (size, text) in enumerate(page or ()):
            canvas.setFont("Helvetica", 11 if bookmarks else size)
            canvas.drawString(72, 750 - 40 * at, text)
            if bookmarks and size > 11:
                canvas.bookmarkPage(text)
                canvas.addOutlineEntry(text, text, level=int(size < 20))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PAGES = (
    [(20, "Billing"), (11, "Invoices are sent on the first day of each month.")],
    [(11, "Reminders follow after ten days, by post."), (15, "Refunds"), (11, "A refund needs two approvals.")],
)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.md",
            "---\n# note\ntitle: T\n---\n# One\nx\n```\n# code\n```\n## [Two](u)\ny\n\nThree\n=====\nz\n",
            [(1, ""), (5, "One"), (10, "One > Two"), (13, "Three")],
        ),
        (
            "a.rst",
            "===\nOne\n===\n\nx\n\nTwo\n---\n\n::\n\n  no\n  --\n\nThree\n~~~~~\n\nFour\n----\n",
            [(1, "One"), (7, "One > Two"), (15, "One > Two > Three"), (18, "One > Four")],
        ),
        ("a.txt", "\n\nJust words.\n", [(3, "")]),
        (
            "a.html",
            "<title>T</title><script>x</script>\n<h1>One</h1>\n<p>x\n\n<h2>T<b>wo</b></h2>y<h2>Three</h2><![z",
            [(2, "One"), (5, "One > Two"), (5, "One > Three")],
        ),
    ],
)
def test_a_document_is_cut_at_its_headings(tenure, save, stored, name, text, expected):
    tenure.ingest([path := save(name, text)])
    assert places(stored()[path]) == expected


def test_html_is_cited_by_its_line_in_the_file(tenure, save):
    page = "<html>\n<style>p {}</style>\n<h1>Ops</h1>\n<p>Caf&eacute; <b>ro</b>ta</p><nav>menu</nav>\n"
    tenure.ingest([save("ops.htm", page)])
    [hit] = tenure.search("rota").hits
    assert hit.text.split("\n")[4 - hit.line] == "Café rota"


@pytest.mark.parametrize("bookmarks", [False, True])
def test_a_pdf_is_cut_at_headings_and_cited_by_page(tenure, save, stored, bookmarks):
    tenure.ingest([path := save("rules.PDF", pdf(*PAGES, bookmarks=bookmarks))])
    assert places(stored()[path]) == [(1, "Billing"), (2, "Billing"), (2, "Billing > Refunds")]
    hit = tenure.search("refund approvals").hits[0]
    assert (hit.path, hit.page, hit.line) == (path, 2, None)


def test_a_word_document_keeps_its_headings_tables_and_pages(tenure, save, stored):
    document = docx.Document()
    document.add_heading("Billing", 1)
    document.add_paragraph("Monthly.")
    document.add_page_break()
    document.add_heading("Refunds", 2)
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Limit", "500"
    document.save(file := io.BytesIO())
    tenure.ingest([path := save("rules.docx", file.getvalue())])
    assert places(stored()[path]) == [(1, "Billing"), (2, "Billing > Refunds")]
    assert stored()[path].sections[1].text == "Refunds\n\nLimit | 500"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_how_a_file_was_saved_makes_no_difference(tenure, save, stored, encoding, ending):
    text = "# Café\n\nIt\u2019s 5 € a month.\n\n## Naïve\nNo.\n"
    clean, other = save("a.md", text), save("B.MD", text.replace("\n", ending).encode(encoding))
    tenure.ingest([clean, other])
    assert stored()[other].sections == stored()[clean].sections


def test_mostly_ascii_utf8_is_not_mistaken_for_another_encoding(tenure, save, stored):
    text = "Plain words here.\n" * 400 + "It\u2019s here.\n" + "More plain words.\n" * 400
    tenure.ingest([path := save("a.txt", text)])
    assert stored()[path].sections[0].text == text.strip()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf(None), "scanned"),
        ("a.pdf", lambda: pdf(*PAGES, encrypt="hidden"), "encrypted"),
        ("a.pdf", lambda: pdf(*PAGES)[:300], "damaged"),
        ("a.pdf", lambda: b"", "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 and more", "encrypted"),
        ("a.docx", lambda: b"PK not really", "damaged"),
        ("a.docx", lambda: zipped({"word/document.xml": "<a>"}), "damaged"),
        ("a.docx", lambda: zipped({"word/document.xml": bytes(201_000_000)}), "limit is 200 MB"),
        ("a.md", lambda: b"\x89PNG\0\0", "binary"),
        ("a.md", lambda: b"", "no text"),
        ("a.jsonl", lambda: b"[" * 100_000, "nested too deeply"),
        (".env", lambda: b"A=1", "secrets"),
        ("deploy.PEM", lambda: b"x", "secrets"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_the_batch_goes_on(tenure, save, name, content, cause):
    bad, good = save(name, content()), save("z.md", "Fine.")
    result = tenure.ingest([good.rpartition("/")[0]])
    assert result.added == 1
    assert [(each.path.partition(",")[0], cause in each.reason) for each in result.skipped] == [(bad, True)]
    with pytest.raises(InvalidInputError, match=cause):
        tenure.ingest([bad])


def test_the_scanned_pages_of_a_pdf_are_named(tenure, save):
    result = tenure.ingest([path := save("a.pdf", pdf(PAGES[0], None))])
    assert (result.added, result.skipped[0].path) == (1, f"{path}, page 2")


def test_secrets_are_redacted_before_they_are_stored_and_lines_keep_their_numbers(tenure, save, stored, on_disk):
    token = "ghp_" + "a1" * 18
    markdown = save("a.md", f"# Use {token}\n{KEY}\nAfter.\n")
    first, rest = ([(11, line) for line in part] for part in (KEY.split("\n")[:2], KEY.split("\n")[2:]))
    tenure.ingest([markdown, save("a.pdf", pdf(first, rest))])
    assert stored()[markdown].sections[0].text.split("\n")[5] == "After."
    assert on_disk("After.")
    assert not any(map(on_disk, (token, "c2VjcmV0Ym9keQ")))


def test_content_in_the_request_is_never_taken_for_a_path(tenure, save, stored):
    path = save("real.md", "On disk.")
    tenure.ingest(content="In the request.", name=path)
    tenure.ingest(content=base64.b64encode(pdf(*PAGES)).decode(), name="rules.pdf", base64=True)
    assert stored()[path].sections[0].text == "In the request."
    assert places(stored()["rules.pdf"])[-1] == (2, "Billing > Refunds")
    assert tenure.ingest(content="word " * 30_000, name="rules.txt").added == 1


def test_the_repositorys_own_docs_are_searched_without_asking(tenure, repo):
    block = "<!-- tenure:start -->\nzebra\n<!-- tenure:end -->\n"
    repo.write({"docs/ops.txt": "Ops\n===\n\nRota\n----\nThe zebra is on call.\n", "AGENTS.md": block})
    repo.write({"docs/rules.pdf": pdf(*PAGES), "docs/.env": "zebra=1", "docs/_templates/page.html": "zebra"})
    [hit] = tenure.search("zebra", in_=["docs"]).hits
    assert (hit.path, hit.title) == ("docs/ops.txt", "Ops > Rota")
    assert tenure.search("refund approvals").hits[0].page == 2
    assert tenure.ingest(list=True).resources == []


def test_a_document_of_the_tree_is_found_once_and_as_it_is_now(tenure, repo):
    repo.write({"docs/a.md": "The zebra is old."})
    tenure.ingest(["docs"])
    repo.write({"docs/a.md": "The zebra is new."})
    assert [hit.text for hit in tenure.search("zebra").hits] == ["The zebra is new."]
