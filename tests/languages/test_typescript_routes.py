"""Routes and tables in Express, Hono, NestJS, Next.js and Prisma."""

SCHEMA = 'model Order {\n  id Int @id\n  @@map("orders")\n}\nmodel User {\n  id Int @id\n}\n'


def test_express_composes_prefixes_across_files(edges):
    files = {
        "app.js": """
            const express = require('express')
            const { API } = require('./paths')
            const app = express()
            app.use(express.json(), require('./health'))
            app.use(`${API}/orders/`, require('./auth').check, require('./orders'))
            app.get('view engine')
            new Map().get('/not', () => {})
            require('./more')(app)
        """,
        "paths.js": "exports.API = '/api'",
        "auth.js": "exports.check = function () {}",
        "health.js": "module.exports = require('express').Router().all(['/up', '/ok'], function alive() {})",
        "more.js": "module.exports = (server) => { server.put('/more', () => {}) }",
        "handlers.js": "exports.show = () => {}; exports.remove = wrap(async () => {})",
        "orders.js": """
            const router = require('express').Router()
            const handlers = require('./handlers'), { check } = require('./auth')
            router.post('/', [check], wrap(async (request, response) => {}))
            router.route('/:id').get(check, wrap(handlers.show)).delete(handlers.remove).patch(() => {})
            module.exports = router
        """,
    }
    assert edges(files, "handles") == {
        "route:ANY /up -> health.js::alive",
        "route:ANY /ok -> health.js::alive",
        "route:PUT /more -> more.js::default.PUT /more",
        "route:POST /api/orders -> orders.js::POST /",
        "route:GET /api/orders/{id} -> handlers.js::show",
        "route:DELETE /api/orders/{id} -> handlers.js::remove",
        "route:PATCH /api/orders/{id} -> orders.js::PATCH /:id",
    }
    assert {edge for edge in edges({}) if edge.startswith("route:")} == {
        "route:POST /api/orders -> auth.js::check",
        "route:GET /api/orders/{id} -> auth.js::check",
    }


def test_a_router_is_followed_through_its_declared_types(edges):
    files = {
        "users.ts": """
            import { Router } from 'express'
            export class Users {
              router: Router
              constructor() { this.router = Router(); this.router.get('/:id', this.show.bind(this)) }
              show() {}
            }
            export function admin(): Router { const router: Router = Router(); router.get('/', list); return router }
            function list() {}
        """,
        "main.ts": """
            import express, { type Express } from 'express'
            import { Users, admin } from './users'
            const Paths = { users: '/users' }
            function mount(server: Express) { server.use(Paths.users, new Users().router).use('/admin', admin()) }
            mount(express())
        """,
    }
    assert edges(files, "handles") == {
        "route:GET /users/{id} -> users.ts::Users.show",
        "route:GET /admin -> users.ts::list",
    }


def test_hono_chains(edges):
    files = {
        "books.ts": """
            import { Hono } from 'hono'
            export default new Hono<{}>().basePath('/books')
              .get('/:id{[0-9]+}', (c) => c).put(save)
              .on(['PURGE', 'delete'], '/', save)
            function save() {}
        """,
        "app.ts": """
            import { Hono } from 'hono'
            import books from './books'
            const app = new Hono()
            app.basePath('/api').route('/v1', books)
            app.use('*', (c) => c.get('user'))
        """,
    }
    assert edges(files, "handles") == {
        "route:GET /api/v1/books/{id} -> books.ts::default.GET /:id{[0-9]+}",
        "route:PUT /api/v1/books/{id} -> books.ts::save",
        "route:PURGE /api/v1/books -> books.ts::save",
        "route:DELETE /api/v1/books -> books.ts::save",
    }


def test_nest_prefixes_stay_in_their_application(edges):
    controller = """
        import { Controller, Get, Post as Create, UseGuards } from '@nestjs/common'
        class Guard {}
        @Controller({ path: 'cats' })
        export class Cats {
          @Get(':id') show() {}
          @UseGuards(Guard) @Create() add() {}
          helper() {}
        }
    """
    files = {"a/src/cats.ts": controller, "a/src/main.ts": "app.setGlobalPrefix('api')", "b/src/cats.ts": controller}
    assert edges(files, "handles") == {
        "route:GET /api/cats/{id} -> a/src/cats.ts::Cats.show",
        "route:POST /api/cats -> a/src/cats.ts::Cats.add",
        "route:GET /cats/{id} -> b/src/cats.ts::Cats.show",
        "route:POST /cats -> b/src/cats.ts::Cats.add",
    }
    assert "route:POST /api/cats -> a/src/cats.ts::Guard" in edges({})


def test_next_routes_come_from_a_files_place(edges):
    page = "export default function Page() {}"
    files = {
        "web/package.json": '{"dependencies": {"next": "15"}}',
        "web/src/app/(shop)/api/[id]/route.ts": """
            export async function GET() {}
            export const PUT = withUser(async () => {})
            const handler = () => {}
            export { handler as POST }
        """,
        "web/src/app/page.tsx": page,
        "web/src/app/layout.tsx": page,
        "web/src/app/_draft/page.tsx": page,
        "web/src/pages/api/docs/[...slug].ts": page,
        "web/src/pages/about/index.tsx": page,
        "web/src/pages/_app.tsx": page,
        "other/src/pages/about.tsx": page,
    }
    assert {edge.replace("web/src/", "") for edge in edges(files, "handles")} == {
        "route:GET /api/{id} -> app/(shop)/api/[id]/route.ts::GET",
        "route:PUT /api/{id} -> app/(shop)/api/[id]/route.ts::PUT",
        "route:POST /api/{id} -> app/(shop)/api/[id]/route.ts::handler",
        "route:GET / -> app/page.tsx::Page",
        "route:ANY /api/docs/{slug} -> pages/api/docs/[...slug].ts::Page",
        "route:GET /about -> pages/about/index.tsx::Page",
    }


def test_prisma_calls_and_sql_name_real_tables(edges):
    files = {
        "schema.prisma": SCHEMA,
        "a.ts": """
            class Shop {
              list() { return this.prisma.order.findMany() }
              add() { return this.prisma.$transaction((t) => t.user.create({ data: {} })) }
              unrelated() { this.user.delete(1); this.prisma.other.findMany(); return "Select a user from the list" }
            }
            const count = (id, table) => sql<Row[]>`SELECT * FROM items i JOIN ${table} t WHERE id = ${id}`
            const clear = (n) => query("DELETE " + 'FROM logs WHERE id = ' + n, "DELETE FROM logs_" + n)
        """,
    }
    assert edges(files, "reads") == {"a.ts::Shop.list -> table:orders", "a.ts::count -> table:items"}
    assert edges({}, "writes") == {"a.ts::Shop.add -> table:User", "a.ts::clear -> table:logs"}


def test_an_inline_handler_leads_from_its_route_to_a_table(edges):
    files = {
        "schema.prisma": SCHEMA,
        "a.ts": "import express from 'express'; express().post('/orders', () => db.order.create(input))",
    }
    assert edges(files, "handles") == {"route:POST /orders -> a.ts::POST /orders"}
    assert edges({}, "writes") == {"a.ts::POST /orders -> table:orders"}
