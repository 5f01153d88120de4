"""How Ruby's requires and errors read, and what its well-known gems are for."""

import re

from tenure.languages.usage import Imported, Usage

_REQUIRE = re.compile(r"""^[ \t]*require(_relative)?[ (]+["']([\w./-]{1,300})["']\)?""", re.MULTILINE)
_STANDARD = """base64 benchmark bigdecimal cgi csv date delegate digest english erb etc fileutils forwardable io ipaddr
json logger monitor net open-uri open3 openssl optparse ostruct pathname pp securerandom set shellwords singleton socket
stringio strscan tempfile time timeout tmpdir uri yaml zlib"""
_ERRORS = """StandardError RuntimeError ArgumentError TypeError KeyError IndexError RangeError NameError NoMethodError
NotImplementedError IOError LoadError FrozenError StopIteration Exception"""
_JOBS = {
    "http.client": "faraday httparty rest-client http excon typhoeus httpx",
    "jobs": "sidekiq resque delayed_job good_job solid_queue que",
    "web.server": "puma unicorn thin passenger falcon",
    "pagination": "kaminari will_paginate pagy",
    "authorization": "pundit cancancan action_policy",
    "uploads": "carrierwave paperclip shrine",
    "factories": "factory_bot factory_girl fabrication",
    "json": "oj multi_json yajl-ruby",
}


def _imports(text: str) -> list[Imported]:
    return [Imported("./" * bool(relative) + path, "", "") for relative, path in _REQUIRE.findall(text)]


USAGE = Usage(
    title="Ruby",
    imports=_imports,
    may_import=_REQUIRE,
    import_statement=_REQUIRE,
    not_code=re.compile(r"""#.*|"(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?"""),
    definition=re.compile(r"^(?:class|module|def) +(?:\w+::)*(\w++)", re.MULTILINE),
    raised=re.compile(r"\braise[ (]+((?:\w+::)*[A-Z]\w*)"),
    is_built_in_error=lambda name: name in _ERRORS.split(),
    package=lambda path: None if path.startswith(".") else path.partition("/")[0],
    is_standard=lambda name: name in _STANDARD.split(),
    import_names=lambda gem: list(dict.fromkeys([gem, re.sub(r"^(active|action)(?=[a-z])", r"\1_", gem)])),
    serves=lambda gem: gem.partition("-")[0] if gem.startswith(("rubocop-", "rspec-", "faraday-", "sidekiq-")) else "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
)
