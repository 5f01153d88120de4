"""Inertia's visits and forms are requests."""

ROUTES = """<?php
use Illuminate\\Support\\Facades\\Route;
Route::get('/posts', [Posts::class, 'index']);
Route::post('/posts', [Posts::class, 'store']);
Route::delete('/posts/{post}', [Posts::class, 'destroy']);
"""
HEADER = """
import { router, useForm } from '@inertiajs/vue3'
import { router as other, useForm as useOther } from 'other'
const form = useForm({})
"""
LIST, CREATE, REMOVE = "GET /posts", "POST /posts", "DELETE /posts/{post}"
CASES = {
    "router.post('/posts', { method: 'get' })": CREATE,
    "router.get('/posts', { page: 2 })": LIST,
    "router.delete(`/posts/${id}`, { onSuccess() {} })": REMOVE,
    "router.visit('/posts')": LIST,
    "router.visit('/posts', { method: 'post' })": CREATE,
    "this.$inertia.post('/posts')": CREATE,
    "form.post('/posts')": CREATE,
    "form.delete('/posts/' + id)": REMOVE,
    "form.submit('post', '/posts')": CREATE,
    "form.transform((data) => data).post('/posts')": CREATE,
    "useForm().post('/posts')": CREATE,
    "const { post } = useForm({}); post('/posts')": CREATE,
    "this.$inertia.form({}).post('/posts')": CREATE,
    "$form.post('/posts')": CREATE,
    "router.remember('/posts')": None,
    "router.post('https://example.com/posts')": None,
    "router.post(route('posts.store'))": None,
    "form.setError('/posts')": None,
    "other.post('/posts')": None,
    "useOther().post('/posts')": None,
}


def requests(found):
    pairs = (edge.partition("::")[2].partition(" -> route:") for edge in found)
    return sorted((source, route) for source, _, route in pairs if route)


def test_a_visit_or_a_form_reaches_its_route(edges):
    functions = [f"function f{at}(id) {{ {code} }}" for at, code in enumerate(CASES)]
    found = edges({"routes/web.php": ROUTES, "a.js": HEADER + "\n".join(functions)})
    assert requests(found) == sorted((f"f{at}", route) for at, route in enumerate(CASES.values()) if route)


def test_a_form_is_followed_through_data_and_other_files(edges):
    component = """
        <script>
        import { usePost } from './forms'
        export default { data: () => ({ form: usePost() }), methods: { send() { this.form.post('/posts') } } }
        </script>
    """
    forms = "import { useForm } from '@inertiajs/vue3'; export const usePost = () => useForm({})"
    found = edges({"routes/web.php": ROUTES, "forms.js": forms, "A.vue": component})
    assert requests(found) == [("default.methods.send", CREATE)]
