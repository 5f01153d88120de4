"""An old JWT helper is still in wide use, beside a newer way to authenticate."""

from typing import NamedTuple

import pytest


class Style(NamedTuple):
    """Templates for one framework. `NAME` stands for a resource."""

    old_id: str
    new_id: str
    old_helper: str
    new_helper: str
    path: str
    old: str
    new: str
    wiring: object = lambda names: {}

    def files(self, old=(), new=()):
        handlers = dict.fromkeys(old, self.old) | dict.fromkeys(new, self.new)
        return {self.path.replace("NAME", name): code.replace("NAME", name) for name, code in handlers.items()}


def urls(names):
    imports = "".join(f"from shop.views import {name}\n" for name in names)
    patterns = "".join(f'    path("{name}/", {name}.list_{name}),\n' for name in names)
    return {"shop/urls.py": f"from django.urls import path\n{imports}\nurlpatterns = [\n{patterns}]\n"}


PYTHON_JWT = "import jwt\n\n\ndef decode_jwt(request):\n    return jwt.decode(request.headers['Authorization'])\n"
NODE_JWT = "import jwt from 'jsonwebtoken'\n\nexport function verifyJwt(req) {\n  return jwt.verify(req.token)\n}\n"
STYLES = {
    "fastapi": Style(
        "shop/tokens.py::decode_jwt",
        "shop/deps.py::require_user",
        PYTHON_JWT,
        "def require_user(request):\n    return request.state.user\n",
        "shop/api/NAME.py",
        """
        from fastapi import APIRouter, Request

        from shop.tokens import decode_jwt

        router = APIRouter()


        @router.get("/NAME")
        def list_NAME(request: Request):
            user = decode_jwt(request)
            return [user]
        """,
        """
        from fastapi import APIRouter, Depends

        from shop.deps import require_user

        router = APIRouter()


        @router.get("/NAME")
        def list_NAME(
            user=Depends(require_user),
        ):
            return [user]
        """,
    ),
    "flask": Style(
        "shop/tokens.py::decode_jwt",
        "shop/guards.py::login_required",
        PYTHON_JWT,
        "def login_required(view):\n    return view\n",
        "shop/api/NAME.py",
        """
        from flask import Blueprint, request

        from shop import tokens

        pages = Blueprint("NAME", __name__)


        @pages.route("/NAME")
        def list_NAME():
            return [tokens.decode_jwt(request)]
        """,
        """
        from flask import Blueprint

        from shop.guards import login_required

        pages = Blueprint("NAME", __name__)


        @pages.route("/NAME")
        @login_required
        def list_NAME():
            return []
        """,
    ),
    "django": Style(
        "shop/tokens.py::decode_jwt",
        "shop/mixins.py::SignedInMixin",
        PYTHON_JWT,
        "class SignedInMixin:\n    pass\n",
        "shop/views/NAME.py",
        """
        from shop.tokens import decode_jwt


        def list_NAME(request):
            return decode_jwt(request)
        """,
        """
        from django.views import View

        from shop.mixins import SignedInMixin


        class list_NAME(SignedInMixin, View):
            def get(self, request):
                return request.user
        """,
        urls,
    ),
    "express": Style(
        "src/tokens.js::verifyJwt",
        "src/session.js::requireUser",
        "const jwt = require('jsonwebtoken');\n\nfunction verifyJwt(req) {}\n\nmodule.exports = { verifyJwt };\n",
        "function requireUser(req, res, next) {\n  next();\n}\n\nmodule.exports = { requireUser };\n",
        "src/routes/NAME.js",
        """
        const express = require('express');
        const { verifyJwt } = require('../tokens');

        const router = express.Router();
        router.get('/NAME', (req, res) => {
          const user = verifyJwt(req);
          res.json([user]);
        });
        """,
        """
        const express = require('express');
        const { requireUser } = require('../session');

        const router = express.Router();
        router.get(
          '/NAME',
          requireUser,
          async (req, res) => {
            res.json([req.user]);
          },
        );
        """,
    ),
    "hono": Style(
        "src/tokens.ts::verifyJwt",
        "src/session.ts::authMiddleware",
        NODE_JWT,
        "export const authMiddleware = async (c, next) => {\n  await next()\n}\n",
        "src/routes/NAME.ts",
        """
        import { Hono } from 'hono'
        import { verifyJwt } from '../tokens'

        export const app = new Hono()
        app.get('/NAME', async (c) => {
          return c.json(await verifyJwt(c.req))
        })
        """,
        """
        import { Hono } from 'hono'
        import { authMiddleware } from '../session'

        export const app = new Hono()
        app.use('*', authMiddleware)
        app.get('/NAME', (c) => c.json([]))
        """,
    ),
    "nestjs": Style(
        "src/tokens.ts::verifyJwt",
        "src/session.guard.ts::SessionGuard",
        NODE_JWT,
        "export class SessionGuard {\n  canActivate() {\n    return true\n  }\n}\n",
        "src/NAME.controller.ts",
        """
        import { Controller, Get, Req } from '@nestjs/common'
        import { verifyJwt } from './tokens'

        @Controller('NAME')
        export class NAMEController {
          @Get()
          list(@Req() req) {
            return verifyJwt(req)
          }
        }
        """,
        """
        import { Controller, Get, UseGuards } from '@nestjs/common'
        import { SessionGuard } from './session.guard'

        @UseGuards(SessionGuard)
        @Controller('NAME')
        export class NAMEController {
          @Get()
          list() {
            return []
          }
        }
        """,
    ),
}
FASTAPI = STYLES["fastapi"]
OLD = ["carts", "invoices", "orders", "payments", "products", "reviews", "stock"]
TASK = "add an endpoint with auth"


def path_of(id):
    return id.partition("::")[0]


def name_of(id):
    return id.partition("::")[2]


def begin(story, style):
    story.commit("2023-01-10", {path_of(style.old_id): style.old_helper, **style.files(OLD), **style.wiring(OLD)})


def take_up_the_new(story, style, moved=()):
    begin(story, style)
    story.commit("2024-03-01", {path_of(style.new_id): style.new_helper})
    story.commit("2024-03-05", style.files(new=["refunds", *moved]) | style.wiring([*OLD, "refunds"]))
    story.commit("2024-06-01", style.files(new=["coupons"]) | style.wiring([*OLD, "refunds", "coupons"]))


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_brief_gives_the_new_way_and_a_dated_warning_though_the_old_has_more_uses(story, style):
    take_up_the_new(story, style, moved=["orders"])
    brief = story.tenure.brief(task=TASK)
    pattern, warning = story.pattern("auth"), story.deprecations()[style.old_id]
    assert (pattern.status, pattern.about, pattern.valid_from[:10]) == ("current", [style.new_id], "2024-03-05")
    assert "3 of 9 do" in pattern.text and "still in 6 handlers" in pattern.text
    assert (warning.status, warning.replacement, warning.valid_from[:10]) == ("current", style.new_id, "2024-03-05")
    path, _, line = pattern.evidence[0].ref.partition(":")
    assert path == style.path.replace("NAME", "coupons")
    assert name_of(style.new_id) in (story.repo.root / path).read_text().splitlines()[int(line) - 1]
    follow, avoid = (brief.text.partition(heading)[2].splitlines()[1] for heading in ("## Follow", "## Avoid"))
    assert f"see {path}:{line}" in follow and name_of(style.old_id) in avoid and "2024-03-05" in avoid
    assert brief.start_from == [path, path_of(style.new_id)]


def test_new_uses_alone_are_enough_for_a_warning_that_fails_no_build(story):
    take_up_the_new(story, FASTAPI)
    assert "Not `decode_jwt`" in story.tenure.brief(task=TASK).text
    story.repo.write(FASTAPI.files(old=["gifts"]))
    assert {(finding.path, finding.level) for finding in story.tenure.check().findings} == {
        ("shop/api/gifts.py", "warning")
    }


def test_one_handler_that_went_over_only_proposes_to_end_the_old(story):
    begin(story, FASTAPI)
    story.commit("2024-03-01", {"shop/deps.py": FASTAPI.new_helper, **FASTAPI.files(new=["orders"])})
    assert story.deprecations()[FASTAPI.old_id].status == "proposed"


def test_a_marker_settles_it_without_any_history(story):
    marked = PYTHON_JWT.replace("def ", "from warnings import deprecated\n@deprecated('No more')\ndef ")
    story.repo.write({"shop/tokens.py": marked, "shop/deps.py": FASTAPI.new_helper, **FASTAPI.files(OLD, ["refunds"])})
    brief = story.tenure.brief(task=TASK)
    assert "New handlers authenticate with `require_user`: 1 of 8 do; see shop/api/refunds.py:10" in brief.text
    assert "still used in 7 files" in brief.text and "shop/tokens.py" not in brief.start_from


def test_ways_that_both_go_on_gaining_are_no_migration(story):
    take_up_the_new(story, FASTAPI)
    story.commit("2024-07-01", FASTAPI.files(old=["gifts", "wishes"]))
    assert story.pattern("auth").text.startswith(
        "9 of 11 handlers authenticate with `decode_jwt` (2 use `require_user`)"
    )
    assert story.deprecations() == {}


def test_a_check_for_a_special_kind_of_caller_does_not_take_over(story):
    begin(story, FASTAPI)
    hooks = {path: code.replace("require_user", "require_api_key") for path, code in FASTAPI.files(new="abc").items()}
    story.commit("2024-03-01", {"shop/deps.py": "def require_api_key(): ...\n", **hooks})
    assert story.pattern("auth").value == "decode_jwt" and story.deprecations() == {}


def test_what_the_new_way_is_built_on_is_ended_only_among_the_handlers(story):
    wrapper = "from shop.tokens import decode_jwt\n\ndef require_user(request):\n    return decode_jwt(request)\n"
    take_up_the_new(story, FASTAPI._replace(new_helper=wrapper), moved=["orders", "carts"])
    assert story.pattern("auth").value == "require_user"
    assert story.deprecations()[FASTAPI.old_id].scope == ["shop/api/**"]


def test_one_more_use_of_the_old_does_not_lift_the_warning_and_check_finds_it(story):
    take_up_the_new(story, FASTAPI, moved=["orders"])
    story.repo.write(FASTAPI.files(old=["gifts"]))
    assert {finding.path for finding in story.tenure.check().findings} == {"shop/api/gifts.py"}
    story.commit("2024-08-01", {})
    assert story.deprecations()[FASTAPI.old_id].status == "current"


def test_the_past_has_its_own_answer(story):
    take_up_the_new(story, FASTAPI, moved=["orders"])
    assert [fact.value for fact in story.facts(topic="auth", as_of="2023-10-01")] == ["decode_jwt"]


def test_a_written_decision_replaces_the_pattern(story):
    take_up_the_new(story, FASTAPI)
    story.tenure.brief()
    story.tenure.remember("Authenticate at the gateway", topic="auth", value="gateway")
    text = story.tenure.brief(task=TASK).text
    assert "Authenticate at the gateway" in text and "authenticate with `require_user`" not in text


def test_code_that_someone_has_deprecated_is_never_the_example(story):
    take_up_the_new(story, FASTAPI)
    story.tenure.remember("Coupons are going", kind="deprecation", about=["list_coupons"])
    brief = story.tenure.brief(task=TASK)
    assert "see shop/api/refunds.py:10" in brief.text and "shop/api/coupons.py" not in brief.start_from
    story.tenure.remember("It leaks", kind="deprecation", about=["require_user"])
    assert "authenticate with" not in story.tenure.brief(task=TASK).text


def test_a_task_starts_from_its_own_subject_and_is_told_what_that_file_still_uses(story):
    take_up_the_new(story, FASTAPI, moved=["orders"])
    story.repo.write({"tests/test_web.py": 'def test_it(client):\n    client.get("/invoices")\n'})
    brief = story.tenure.brief(task="add an endpoint that voids invoices")
    assert brief.start_from[:2] == ["shop/api/invoices.py", "shop/api/coupons.py"]
    assert "list_invoices:9 (still uses deprecated decode_jwt)" in brief.text
    assert brief.tests == ["tests/test_web.py"]
