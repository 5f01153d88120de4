"""Whatever a parser is given, it answers or raises a TenureError. `TENURE_FUZZ=50` tries fifty times as many cases."""

import io
import zipfile
from random import Random

import pytest
from fuzz import samples
from fuzz.mutations import SCALE, cases
from fuzz.parsers import PARSERS

from tenure.model.errors import TenureError
from tenure.model.resources import Resource
from tenure.sources import formats
from tenure.sources.cleaning import clean
from tenure.sources.content import Content

WORD = (
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:pPr>'
    '<w:pStyle w:val="Heading1"/><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>Refunds</w:t></w:r></w:p>'
    "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Round once</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>"
)
ARCHIVES = {
    "a.docx": {"word/document.xml": WORD},
    "slack.zip": {
        "channels.json": '[{"id": "C1", "name": "shop"}]',
        "users.json": '[{"id": "U1", "name": "ana", "profile": {"real_name": "Ana"}}]',
        "shop/2024-03-01.json": samples.DOCUMENTS["slack.json"],
    },
}


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif isinstance(value, Resource):
        yield from texts_in(vars(value))


def answer(parser, given):
    """None for a refusal, which must say something."""
    try:
        return parser(given)
    except TenureError as error:
        assert error.problem.strip()
    except Exception as error:
        error.add_note(f"Given: {given!a}")
        raise
    return None


@pytest.mark.parametrize("name", PARSERS)
def test_damage_gets_an_answer_or_a_refusal(name):
    parser, sample = PARSERS[name]
    assert parser(sample)
    for text in cases(name, sample, 60):
        answer(parser, text)


@pytest.mark.parametrize("name", samples.DOCUMENTS)
def test_what_is_ingested_can_be_stored(name):
    parser, sample = PARSERS[name]
    for text in cases(f"stored {name}", sample, 60):
        for each in texts_in([found for found in answer(parser, text) or () if isinstance(found, Resource)]):
            assert b"\0" not in each.encode(), ascii(text)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text.encode(errors="replace"), zipfile.ZIP_DEFLATED)
    return content.getvalue()


@pytest.mark.parametrize("name", ARCHIVES)
def test_damage_to_an_archive_or_to_its_members(name):
    def read(content):
        return [clean(each) for each in formats.cut(Content(name, content)) if isinstance(each, Resource)]

    members, random = ARCHIVES[name], Random(name)
    assert read(zipped(members))
    for member, sample in members.items():
        for text in cases(member, sample, 30):
            answer(read, zipped(members | {member: text}))
    for _ in range(200 * SCALE):
        content = bytearray(zipped(members))
        for _ in range(random.randint(1, 3)):
            content[random.randrange(len(content))] = random.choice((0, 255, random.randrange(256)))
        answer(read, bytes(content))


@pytest.mark.parametrize("name", ["decision record", "rule file", "transcript", "a.md", "jira.csv", *samples.MANIFESTS])
def test_line_ends_and_a_byte_order_mark_change_nothing(name):
    parser, sample = PARSERS[name]
    assert parser("\ufeff" + sample.replace("\n", "\r\n")) == parser(sample)
