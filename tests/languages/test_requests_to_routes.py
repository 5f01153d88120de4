"""A client's request is an edge to the route that serves it."""

import pytest

from tenure import Tenure

SERVER = """
from fastapi import FastAPI
app = FastAPI()
def price(): ...
@app.get("/api/orders")
def orders(): price()
@app.post("/api/orders")
def create(): ...
@app.get("/api/orders/{order_id}")
def order(): ...
@app.delete("/api/orders/{order_id}")
def remove(): ...
@app.get("/api/orders/open")
def still_open(): ...
@app.put("/api/profile")
def profile(): ...
@app.get("/api/{team}/members")
def members(): ...
@app.get("/api/staff/{role}")
def staff(): ...
@app.get("/v1/health")
def health(): ...
@app.get("/v2/health")
def health2(): ...
"""
SHARED = {
    "server/main.py": SERVER,
    "web/clients.ts": """
        import axios, { AxiosInstance } from 'axios'
        import ky from 'ky'
        export const ROOT = '/api'
        export const PATHS = { orders: `${ROOT}/orders` }
        export const API_URL = import.meta.env.VITE_API_URL ?? 'http://localhost:8000/api'
        export const BASE_URL: string = process.env.BASE || 'https://api.github.com/api'
        export const shop: AxiosInstance = axios.create({ baseURL: ROOT })
        export const api = axios.create({ baseURL: 'https://api.stripe.com' })
        export const kyShop = ky.create({ prefixUrl: '/api' })
    """,
    "web/wrapper.ts": """
        function send(method: string, path: string) { const url = `/api/${path}`; return fetch(url, { method }) }
        export function get(path: string) { return send('GET', path) }
    """,
    "web/elsewhere.ts": "$fetch('/api/orders', { method: 'POST', baseURL: 'https://example.com' })",
    "web/github.ts": "export const apiFetch = (path: string) => fetch(`https://api.github.com${path}`)",
}
HEADER = """
import axios from 'axios'
import { ROOT, PATHS, API_URL, BASE_URL, shop, api, kyShop } from './clients'
import * as wrapper from './wrapper'
import { apiFetch } from './github'
import { client, __request, OpenAPI } from 'generated'
"""
LIST, CREATE, ONE = "GET /api/orders", "POST /api/orders", "GET /api/orders/{order_id}"
REMOVE = "DELETE /api/orders/{order_id}"
CASES = {
    "fetch('/api/orders')": LIST,
    "window.fetch('/api/orders/?page=' + id, { headers })": LIST,
    "fetch('/api/orders', { method: 'post', body })": CREATE,
    "fetch(new Request('/api/profile', options), options)": "PUT /api/profile",
    "fetch(`/api/orders/${id}`)": ONE,
    "fetch('/api/orders/7')": ONE,
    "fetch('/api/orders/open')": "GET /api/orders/open",
    "fetch(`/api/orders${id ? `?id=${id}` : ''}`)": LIST,
    "fetch(ROOT + '/orders/' + encodeURIComponent(id), { method: 'DELETE' })": REMOVE,
    "fetch(PATHS.orders)": LIST,
    "const url = ROOT + '/orders'; fetch(url)": LIST,
    "const url = new URL('/api/orders', location.origin); fetch(url.toString())": LIST,
    "fetch(`${API_URL}/orders`)": LIST,
    "fetch(`${process.env.NEXT_PUBLIC_API_URL}/orders`)": LIST,
    "axios.post('/api/orders', body)": CREATE,
    "axios({ url: '/api/orders', method: 'POST' })": CREATE,
    "shop.delete(`/orders/${id}`)": REMOVE,
    "shop.post('/orders', { url: '/profile' })": CREATE,
    "shop('/orders')": LIST,
    "kyShop.post('orders')": CREATE,
    "wrapper.get(`orders/${id}`)": ONE,
    "this.http.get<Order[]>('/api/orders')": LIST,
    "xhr.open('POST', '/api/orders')": CREATE,
    "(options.client ?? client).post({ url: '/api/orders', ...options })": CREATE,
    "__request(OpenAPI, { method: 'DELETE', url: '/api/orders/{id}', path: { id } })": REMOVE,
    "client.GET('/api/orders/{id}', { params })": ONE,
    "const localVarPath = `/api/orders/{id}`.replace('{id}', id); const more = { method: 'DELETE' }": REMOVE,
    # Another method, path or host.
    "fetch('/api/orders', { method: 'PATCH' })": None,
    "fetch('/orders')": None,
    "fetch(`/api/${id}`)": None,
    "fetch('https://example.com/api/orders')": None,
    "fetch('//example.com/api/orders')": None,
    "fetch(`${BASE_URL}/orders`)": None,
    "fetch(`${process.env.STRIPE_URL}/api/orders`)": None,
    "api.get('/api/orders')": None,
    "shop.get('https://example.com/api/orders')": None,
    "apiFetch('/api/orders')": None,
    "githubClient.get('/api/orders')": None,
    # Several routes fit equally.
    "fetch('/api/orders', options)": None,
    "apiRequest('/api/orders', { quantity: 1 })": None,
    "fetch('/api/staff/members')": None,
    "fetch(`${process.env.API_URL}/health`)": None,
    # No request.
    "cache.get('/api/orders')": None,
    "http.get('/api/orders', () => new Response())": None,
    "server.route({ method: 'GET', url: '/api/orders', handler })": None,
    "const fetch = (key) => key; fetch('/api/orders')": None,
}


def requests(tenure):
    edges = tenure.export_graph()
    return [(edge["from"], edge["to"].removeprefix("route:")) for edge in edges if edge["to"].startswith("route:")]


def test_a_request_reaches_the_one_route_that_fits(repo):
    functions = [f"export function f{at}(id, options) {{ {code} }}" for at, code in enumerate(CASES)]
    found = requests(Tenure(repo.write({**SHARED, "web/calls.ts": HEADER + "\n".join(functions)}).root))
    reached = {code: dict(found).get(f"web/calls.ts::f{at}") for at, code in enumerate(CASES)}
    assert reached == CASES
    assert len(found) == len([route for route in CASES.values() if route])


@pytest.fixture
def shop(repo):
    files = {
        "server/main.py": SERVER,
        "web/setup.js": "import axios from 'axios'\naxios.defaults.baseURL = '/api'\n",
        "web/orders.js": "import axios from 'axios'\nexport const load = () => axios.get('/orders')\n",
        "web/Page.jsx": "import { load } from './orders'\nexport function Page() { load() }\n",
    }
    return Tenure(repo.write(files).root)


def test_impact_and_path_cross_from_the_back_end_to_the_front_end(shop):
    dependents = [each.id for each in shop.impact(["price"], depth=4).dependents]
    assert {f"route:{LIST}", "web/orders.js::load", "web/Page.jsx::Page"} <= set(dependents)
    steps = [step.id.rpartition("::")[2] for step in shop.path("Page", "price").steps]
    assert steps == ["Page", "load", f"route:{LIST}", "orders", "price"]


def test_the_edge_follows_edits_on_either_side(shop, repo):
    edge = [("web/orders.js::load", LIST)]
    assert requests(shop) == edge
    repo.write({"web/orders.js": (repo.root / "web/orders.js").read_text() + "export const more = 1\n"})
    assert requests(shop) == edge
    repo.write({"server/main.py": SERVER.replace("/api/orders", "/shop/orders")})
    assert requests(shop) == []
    repo.write({"web/setup.js": "import axios from 'axios'\naxios.defaults.baseURL = '/shop'\n"})
    assert requests(shop) == [("web/orders.js::load", "GET /shop/orders")]
    repo.write({"web/orders.js": None})
    assert requests(shop) == []


def test_a_request_may_spell_a_route_in_another_case(edges):
    files = {
        "A.cs": '[Route("api/[controller]")] class OrdersController : Controller { [HttpGet] public void All() {} }',
        "a.ts": "export const load = () => fetch('/api/orders')",
    }
    assert edges(files) == {"a.ts::load -> route:GET /api/Orders"}
